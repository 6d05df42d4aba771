"""A broker as a managed service runs it: ACLs, a cap of 8 MiB, and tokens in place of passwords."""

import base64
import json
import os
import re
import time
from contextlib import closing
from dataclasses import replace

import pytest
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    ConfigResource,
    ResourcePatternType,
    ResourceType,
)

from dev import ROOT
from dev.articles import abridged, make_articles
from dev.kafka_server import Kafka
from dev.pipeline import NEWSFOLD, encode
from dev.topics import partitions_of
from dev.waiting import wait_until
from newsfold.kafka.outgoing import OutputRecord
from newsfold.kafka.send import send_records
from newsfold.kafka.transactions import Publisher
from newsfold.kafka.viewer import read_topics
from tests.faults.promise import by_id
from tests.ops.observing import get, request
from tests.web.asking import events_of
from tests.worker.topics import create_topic

CAP = 8 << 20
USERS = {
    **{name: [name] for name in ("worker", "send", "status", "rebuild", "serve", "diff", "labels", "dead-letters")},
    "editor": ["corrections"],
    "resend": ["dead-letters", "dead-letters --resend"],
    "desk": ["serve", "serve to post", "serve to correct"],
}
"""Each with the commands whose rows of the manual it gets."""


@pytest.fixture(scope="module")
def managed(tmp_path_factory):
    module = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule"
    config = {
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:role",
        "auto.create.topics.enable": "false",
        "listener.name.sasl.sasl.enabled.mechanisms": "PLAIN,OAUTHBEARER",
        "listener.name.sasl.oauthbearer.sasl.jaas.config": f'{module} required unsecuredLoginStringClaim_sub="broker";',
    }
    with Kafka(tmp_path_factory.mktemp("kafka"), users=dict.fromkeys(USERS, "s3cret"), config=config) as kafka:
        yield kafka


def grant(pipeline, user, kind, name, operations, permission=AclPermissionType.ALLOW):
    pattern = ResourcePatternType.PREFIXED if name.endswith("*") else ResourcePatternType.LITERAL
    name = name.removesuffix("*").replace("NAME", pipeline.name)
    acls = [
        AclBinding(ResourceType[kind], name, pattern, f"User:{user}", "*", AclOperation[operation.upper()], permission)
        for operation in operations
    ]
    for answer in pipeline.admin.create_acls(acls).values():
        answer.result()


def documented(pipeline, *commands):
    """The rows of the manual for these commands, each as its kind of resource, its name and one operation."""
    page = (ROOT / "docs/kafka.md").read_text(encoding="utf-8").partition("## ACLs")[2].partition("\n## ")[0]
    rows = [[cell.strip() for cell in line.replace("`", "").split("|")[1:-1]] for line in page.splitlines()]
    return [
        (kind.upper().replace(" ", "_"), pipeline.topics.raw if name == "Each input" else name, operation)
        for named, kind, name, operations in filter(None, rows)
        if set(commands) & set(named.split(", "))
        for operation in operations.split(", ")
    ]


def grant_as_documented(pipeline, users=("worker", "send", "status"), but=None):
    for user in users:
        for kind, name, operation in documented(pipeline, *USERS[user]):
            if (kind, name, operation) != but:
                grant(pipeline, user, kind, name, [operation])


def with_outside_input(pipeline):
    """An input whose name is not under NAME.*, and so is not covered by that ACL."""
    pipeline.env["NEWSFOLD_RAW_TOPIC"] = topic = f"crawl.{pipeline.name}"
    pipeline.settings = replace(pipeline.settings, raw_topic=(topic,))
    pipeline.topics = pipeline.settings.topics
    pipeline.create_topics(1)
    return pipeline


def login(pipeline, user):
    options = json.dumps(pipeline.kafka.sasl_options(user))
    return {"NEWSFOLD_KAFKA": pipeline.kafka.sasl_address, "NEWSFOLD_KAFKA_OPTIONS": options}


def test_the_documented_acls_are_enough_also_for_the_topics_of_the_first_release(make_pipeline, managed):
    pipeline = make_pipeline(kafka=managed, partitions=None)
    topics = pipeline.topics
    for topic in (topics.raw, topics.unique, topics.duplicate, topics.related, topics.clusters, topics.dead_letter):
        create_topic(pipeline, topic, config={"max.message.bytes": "500000" if topic == topics.unique else str(CAP)})
    grant_as_documented(pipeline)
    light, heavy = make_articles(2)
    file = pipeline.directory / "articles.jsonl"
    file.write_bytes(b"\n".join(map(encode, [light, heavy | {"attachment": os.urandom(500_000).hex()}])))
    sent = pipeline.run("send", str(file), env=login(pipeline, "send"))
    assert sent.returncode == 0, sent.stderr

    # It cannot read that one topic is small, and learns so from the broker's refusal.
    worker = pipeline.start_worker("--partitions", "2", "--replicas", "1", env=login(pipeline, "worker"))
    assert list(by_id(pipeline)) == [light["id"]]
    assert [letter.headers["cause"] for letter in pipeline.read(topics.dead_letter)] == ["too_large"]
    assert f"{topics.unique} refused a message as too large" in worker.output

    assert len(partitions_of(pipeline.admin, [topics.withdrawn])) == 2
    [answer] = pipeline.admin.describe_configs([ConfigResource("topic", topics.withdrawn)]).values()
    assert int(answer.result()["max.message.bytes"].value) == CAP
    status = pipeline.run("status", "--json", env=login(pipeline, "status"))
    assert (json.loads(status.stdout)["lag"]["messages"], status.returncode) == (0, 0)


def start_serving(pipeline, user):
    server = pipeline.start([NEWSFOLD, "serve", "--port", "0"], env=login(pipeline, user))
    return wait_until(lambda: re.search(r"http://127[\d.]+:\d+", server.output), "serve to listen")[0]


def test_the_documented_acls_are_enough_for_every_command(make_pipeline, managed):
    pipeline = with_outside_input(make_pipeline(kafka=managed, partitions=None))
    grant_as_documented(pipeline, USERS)
    create_topic(pipeline, f"{pipeline.name}.trial.unique")
    first, second, posted = make_articles(3)
    pipeline.start_worker(env=login(pipeline, "worker"))
    pipeline.produce([first, dropped := abridged(first), second, b"not json"])
    urls = {user: start_serving(pipeline, user) for user in ("serve", "desk")}
    pipeline.wait_until_done()
    for user, *command in [
        ("editor", "release", dropped["id"]),
        ("status", "status"),
        ("diff", "diff", f"{pipeline.name}.trial"),
        ("labels", "labels"),
        ("dead-letters", "dead-letters"),
        ("resend", "dead-letters", "--resend"),
        ("rebuild", "rebuild"),
    ]:
        done = pipeline.run(*command, env=login(pipeline, user))
        assert done.returncode == 0, done.stderr

    assert [event["verdict"] for event in events_of(urls["desk"], posted)] == ["unique"]
    assert request("POST", f"{urls['desk']}/v1/withdrawals", json={"id": second["id"]}).json()["event_ids"]
    found = get(f"{urls['serve']}/v1/articles", id=posted["id"])
    assert posted["url"] in found.text
    assert "newsfold_group_lag_messages{" in get(f"{urls['serve']}/metrics").text
    assert get(f"{urls['serve']}/v1/status").json()["lag"] is not None


@pytest.mark.parametrize(
    ("kind", "operation", "said"),
    [
        ("TOPIC", "Read", "Read on the topic crawl."),
        pytest.param("GROUP", "Describe", "Describe on the group ", marks=pytest.mark.slow),
    ],
)
def test_serve_names_the_acl_that_it_lacks(make_pipeline, managed, kind, operation, said):
    pipeline = with_outside_input(make_pipeline(kafka=managed, partitions=None))
    grant_as_documented(
        pipeline, ["serve"], but=(kind, pipeline.topics.raw if kind == "TOPIC" else "NAME.*", operation)
    )
    health = get(f"{start_serving(pipeline, 'serve')}/v1/status").json()["health"]
    assert health["summary"] == "Kafka refuses access"
    assert said + pipeline.name in health["detail"]


@pytest.mark.parametrize(
    ("user", "name", "operation", "said"),
    [
        ("worker", "NAME.stories", "Write", "Write on the topic NAME.stories."),
        pytest.param("worker", "NAME.raw", "Read", "Read on the topic NAME.raw.", marks=pytest.mark.slow),
        pytest.param("worker", "NAME.withdrawn", "All", "NAME.withdrawn, and Create", marks=pytest.mark.slow),
        ("send", "NAME.raw", "Write", "Write on the topic NAME.raw."),
        ("editor", "NAME.corrections", "Write", "Write on the topic NAME.corrections."),
        pytest.param("resend", "NAME.raw", "Write", "Write on the topic NAME.raw.", marks=pytest.mark.slow),
    ],
)
def test_a_refused_operation_is_named_with_its_topic(make_pipeline, managed, user, name, operation, said):
    pipeline = make_pipeline(kafka=managed, partitions=1)
    grant_as_documented(pipeline, [user])
    grant(pipeline, user, "TOPIC", name, [operation], AclPermissionType.DENY)
    [article] = make_articles(1)
    pipeline.produce([article])
    file = pipeline.directory / "article.jsonl"
    file.write_bytes(encode(article))
    pipeline.produce([b"not json"], topic=pipeline.topics.dead_letter)
    commands = {
        "send": ["send", str(file)],
        "editor": ["withdraw", article["url"]],
        "resend": ["dead-letters", "--resend"],
    }
    done = pipeline.run(*commands.get(user, [user]), env=login(pipeline, user), timeout=40)
    assert done.returncode == 1
    assert said.replace("NAME", pipeline.name) in done.stderr.splitlines()[-1], done.stderr


def test_a_shape_that_the_broker_refuses_names_the_settings(make_pipeline, managed):
    done = make_pipeline(kafka=managed, partitions=None).run("worker", "--replicas", "3")
    assert done.returncode == 1
    assert "--replicas" in done.stderr


def test_msk_iam_logs_in_with_the_signers_token(make_pipeline, managed, monkeypatch):
    """The signer is a stand-in, whose unsigned token this broker takes. Nothing calls AWS."""
    pipeline = make_pipeline(kafka=managed, partitions=1)
    plain = {"security.protocol": "SASL_PLAINTEXT"}
    settings = replace(pipeline.settings, kafka=managed.sasl_address, msk_iam_region="eu-west-1", kafka_options=plain)
    regions = []

    def sign(region, _provider):
        regions.append(region)
        parts = [{"alg": "none"}, {"sub": "role", "iat": time.time() - 1, "exp": time.time() + 900}]
        token = "".join(
            base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") + "." for part in parts
        )
        return token, (time.time() + 900) * 1000

    monkeypatch.setattr(
        "aws_msk_iam_sasl_signer.MSKAuthTokenProvider.generate_auth_token_from_credentials_provider", sign
    )
    assert send_records(settings, make_articles(1)) == 1
    with closing(Publisher(settings, pipeline.name)) as publisher, publisher.transaction():
        publisher.send([OutputRecord(pipeline.topics.raw, None, b"{}", [])])
    assert len(list(read_topics(settings, [pipeline.topics.raw]))) == 2
    assert set(regions) == {"eu-west-1"}
