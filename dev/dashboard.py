"""`make dashboard`: the web page, on the sample replayed at a pace that one can watch."""

import os
import sys
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from shlex import quote

from dev.entry import run
from dev.pipeline import NEWSFOLD, Pipeline
from dev.process import Process, is_listening
from dev.stage import UNUSABLE, private_pipeline, read_sample
from newsfold.errors import NewsfoldError
from newsfold.settings import Settings

SECONDS_AN_ARTICLE = 1.5


def main() -> None:
    with suppress(KeyboardInterrupt), private_pipeline() as pipeline:  # Ctrl-C is how it is meant to end
        page, url = serve(pipeline)
        print(f"The page is at {url}", *advice(pipeline), "Press Ctrl-C to stop everything.", sep="\n", flush=True)
        # With no desktop, the browser found would be one that takes over the terminal.
        if sys.platform == "darwin" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
            webbrowser.open(url)
        sample, worker = read_sample(), pipeline.workers[0]
        payloads, had_worker = sample[:12] + UNUSABLE + sample[12:], True
        while page.running:
            if payloads:
                pipeline.produce([payloads.pop(0)])
                if not payloads:
                    print("The sample is through.", flush=True)
            if had_worker and not (had_worker := worker.running):
                print(f"The worker has stopped, and the page carries on. It said:\n{worker.tail()}", flush=True)
            time.sleep(SECONDS_AN_ARTICLE)
        raise NewsfoldError(f"the page's server stopped. It said:\n{page.tail()}")


def advice(pipeline: Pipeline) -> list[str]:
    commands = {
        f"kill {pipeline.workers[0].pid}": "stop the worker, and watch lag rise",
        "newsfold worker": "start another",
        "newsfold send FILE": "see your own articles",
        "newsfold status": "or any other command",
    }
    return [
        "\nIn another terminal:",
        f"  export NEWSFOLD_KAFKA={pipeline.kafka.address} NEWSFOLD_REDIS={pipeline.redis.url}",
        f"  export PATH={quote(str(Path(NEWSFOLD).parent))}:$PATH",
        *(f"  {command:22}# {why}" for command, why in commands.items()),
        "",
    ]


def serve(pipeline: Pipeline) -> tuple[Process, str]:
    usual_port = Settings().serve_port
    page = pipeline.start([NEWSFOLD, "serve", "--port", "0" if is_listening(usual_port) else str(usual_port)])
    return page, page.wait_for_output(r"Serving at (\S+)")[1]


if __name__ == "__main__":
    run(main)
