"""One Apache Kafka node in KRaft mode, run from the jars that pom.xml names."""

import subprocess
from collections.abc import Mapping
from pathlib import Path

from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient

from dev import LOCAL, ROOT
from dev.process import free_port, is_listening
from dev.server import Server
from newsfold.errors import NewsfoldError

JARS = LOCAL / "jars"
_CLUSTER_ID = "bmV3c2ZvbGQtbG9jYWwtMQ"
_ONE_NODE = {
    "node.id": "1",
    "process.roles": "broker,controller",
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL:SASL_PLAINTEXT",
    "offsets.topic.replication.factor": "1",
    "transaction.state.log.replication.factor": "1",
    "transaction.state.log.min.isr": "1",
    "share.coordinator.state.topic.replication.factor": "1",
    "share.coordinator.state.topic.min.isr": "1",
    "num.partitions": "12",
}
_SMALL_AND_QUICK = {
    "offsets.topic.num.partitions": "1",
    "transaction.state.log.num.partitions": "1",
    "group.initial.rebalance.delay.ms": "0",
    "group.min.session.timeout.ms": "1000",
    "broker.heartbeat.interval.ms": "500",
    "broker.session.timeout.ms": "6000",
    "num.network.threads": "2",
    "num.io.threads": "4",
    "log.cleaner.dedupe.buffer.size": str(8 << 20),
    "log.index.size.max.bytes": str(1 << 20),
}


def java(main_class: str, *arguments: str) -> list[str]:
    """The command for one of Kafka's programs, tuned to start quickly and to spend little on compiling."""
    if not any(JARS.glob("*.jar")):
        raise NewsfoldError("Kafka's jars are missing. Run: make servers")
    tuning = ["-Xms128m", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]
    properties = [f"-Dlog4j2.configurationFile={ROOT / 'dev/log4j2.properties'}", "-Djava.net.preferIPv4Stack=true"]
    return ["java", *tuning, *properties, "-cp", f"{JARS}/*", main_class, *arguments]


class Kafka(Server):
    """With `users` (name to password), a second listener at `sasl_address` admits only them, by SASL PLAIN."""

    def __init__(
        self,
        directory: Path,
        port: int | None = None,
        *,
        users: Mapping[str, str] | None = None,
        config: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(directory, port)
        self.users = dict(users or {})
        self.config = dict(config or {})
        self.sasl_address = f"127.0.0.1:{free_port()}"
        self._controller = f"127.0.0.1:{free_port()}"

    def sasl_options(self, user: str) -> dict[str, str]:
        """What librdkafka needs to log in at `sasl_address`."""
        return {
            "security.protocol": "SASL_PLAINTEXT",
            "sasl.mechanism": "PLAIN",
            "sasl.username": user,
            "sasl.password": self.users[user],
        }

    def prepare(self) -> list[str]:
        file = self.directory / "server.properties"
        lines = (f"{name}={_escaped(value)}\n" for name, value in self._properties().items())
        file.write_text("".join(lines), encoding="ascii")
        if not (self.directory / "data/meta.properties").exists():
            command = java("kafka.tools.StorageTool", "format", "-t", _CLUSTER_ID, "-c", str(file))
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode:
                raise NewsfoldError(f"Kafka could not format {self.directory}:\n{done.stdout}{done.stderr}")
        return java("kafka.Kafka", str(file))

    def answers(self) -> bool:
        if not is_listening(self.port):
            return False
        try:
            return bool(AdminClient({"bootstrap.servers": self.address, "log_level": 0}).list_topics(timeout=2).brokers)
        except KafkaException:
            return False

    def _properties(self) -> dict[str, str]:
        listeners = f"PLAINTEXT://{self.address}"
        sasl = {}
        if self.users:
            listeners += f",SASL://{self.sasl_address}"
            module = "org.apache.kafka.common.security.plain.PlainLoginModule"
            logins = " ".join(f'user_{user}="{password}"' for user, password in self.users.items())
            sasl = {
                "listener.name.sasl.sasl.enabled.mechanisms": "PLAIN",
                "listener.name.sasl.plain.sasl.jaas.config": f"{module} required {logins};",
            }
        places = {
            "listeners": f"{listeners},CONTROLLER://{self._controller}",
            "advertised.listeners": listeners,
            "controller.quorum.voters": f"1@{self._controller}",
            "log.dirs": str(self.directory / "data"),
        }
        return _ONE_NODE | _SMALL_AND_QUICK | places | sasl | self.config


def _escaped(value: str) -> str:
    """Java reads a properties file as Latin-1, and a home folder may have a Korean name."""
    return "".join(char if char.isascii() else f"\\u{ord(char):04x}" for char in value)
