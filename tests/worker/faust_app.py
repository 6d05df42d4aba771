"""A Faust app as a team would have it. With FAULT set, the agent's second batch goes wrong."""

import os
import signal
from itertools import count

import faust

from newsfold.kafka.faust_agent import mount
from newsfold.kafka.transactions import Publisher

app = faust.App(
    f"{os.environ['NEWSFOLD_NAME']}-app",
    broker=f"kafka://{os.environ['NEWSFOLD_KAFKA']}",
    broker_commit_interval=0.2,
    broker_heartbeat_interval=0.5,
    broker_session_timeout=6,
)
app.topics._resubscribe_sleep_lock_seconds = 0.5
mount(app)

batches = count(0)  # the agent begins with a checkpoint
send = Publisher.send


def send_with_fault(publisher, records):
    if next(batches) == 2:
        if os.environ["FAULT"] == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        raise RuntimeError("the batch was admitted, and is not published")
    send(publisher, records)


if __name__ == "__main__":
    if "FAULT" in os.environ:
        Publisher.send = send_with_fault
    app.main()
