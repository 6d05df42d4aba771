"""`make dashboard`: the web page, on the sample replayed at a pace that one can watch."""

import os
import sys
import time
import webbrowser
from contextlib import suppress

from dev.entry import run
from dev.pipeline import NEWSFOLD, Pipeline
from dev.process import is_listening
from dev.stage import UNUSABLE, private_pipeline, read_sample
from newsfold.errors import NewsfoldError
from newsfold.settings import Settings

SECONDS_AN_ARTICLE = 1.5


def main() -> None:
    with suppress(KeyboardInterrupt), private_pipeline() as pipeline:  # Ctrl-C is how it is meant to end
        url = serve(pipeline)
        print(f"The page is at {url}\nPress Ctrl-C to stop everything.", flush=True)
        # With no desktop, the browser found would be one that takes over the terminal.
        if sys.platform == "darwin" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
            webbrowser.open(url)
        sample = read_sample()
        for payload in sample[:12] + UNUSABLE + sample[12:]:
            pipeline.produce([payload])
            time.sleep(SECONDS_AN_ARTICLE)
        print(
            f"The sample is through. To see your own articles:\n  {NEWSFOLD} send --kafka {pipeline.kafka.address} FILE"
        )
        while all(process.running for process in pipeline.processes):
            time.sleep(1)
        stopped = next(process for process in pipeline.processes if not process.running)
        raise NewsfoldError(f"a process stopped. It said:\n{stopped.tail()}")


def serve(pipeline: Pipeline) -> str:
    usual_port = Settings().serve_port
    page = pipeline.start([NEWSFOLD, "serve", "--port", "0" if is_listening(usual_port) else str(usual_port)])
    return page.wait_for_output(r"Serving at (\S+)")[1]


if __name__ == "__main__":
    run(main)
