"""Encrypted connections to a real Kafka and Redis, with a certificate made here."""

import subprocess

import pytest

from dev.process import free_port
from tests.faults.promise import assert_promise, with_copies


def make_certificate(folder):
    """A self-signed one for the loopback address, and a file that holds it with its key."""
    folder.mkdir()
    certificate, key, both = (folder / f"{name}.pem" for name in ("certificate", "key", "both"))
    subject = ["-subj", "/CN=newsfold", "-addext", "subjectAltName=IP:127.0.0.1"]
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject]
    subprocess.run([*command, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    both.write_text(key.read_text() + certificate.read_text())
    return str(certificate), str(both)


def test_a_worker_works_over_tls_and_refuses_an_unknown_certificate(make_pipeline, start_kafka, start_redis, tmp_path):
    trusted, secret = make_certificate(tmp_path / "trusted")
    other, _ = make_certificate(tmp_path / "other")
    kafka_tls = {
        "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL:SASL_SSL",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": secret,
    }
    kafka = start_kafka(users={"newsfold": "s3cret"}, config=kafka_tls)
    port = free_port()
    redis_tls = {"tls-port": str(port), "tls-cert-file": trusted, "tls-key-file": secret, "tls-auth-clients": "no"}
    pipeline = make_pipeline(kafka=kafka, redis=start_redis(config=redis_tls))

    def flags(*, kafka_trusts, redis_trusts):
        options = kafka.sasl_options("newsfold") | {"security.protocol": "SASL_SSL", "ssl.ca.location": kafka_trusts}
        servers = ["--kafka", kafka.sasl_address, "--redis", f"rediss://127.0.0.1:{port}?ssl_ca_certs={redis_trusts}"]
        return [*servers, *(f"-X{name}={value}" for name, value in options.items())]

    pipeline.start_worker(*flags(kafka_trusts=trusted, redis_trusts=trusted))
    assert_promise(pipeline, pipeline.produce(with_copies(5)))

    for kafka_trusts, redis_trusts in ((other, trusted), (trusted, other)):
        refused = pipeline.run("worker", *flags(kafka_trusts=kafka_trusts, redis_trusts=redis_trusts))
        assert refused.returncode == 1
        assert "certificate verify failed" in refused.stderr
        assert "Traceback" not in refused.stderr


@pytest.mark.parametrize("config", ["principal=me tokn=s3cret", "principal=me lifeSeconds=s3cret"])
def test_a_malformed_secret_option_is_not_quoted(pipeline, config):
    options = ["security.protocol=SASL_PLAINTEXT", "sasl.mechanism=OAUTHBEARER", f"sasl.oauthbearer.config={config}"]
    done = pipeline.run("worker", "-Xenable.sasl.oauthbearer.unsecure.jwt=true", *(f"-X{each}" for each in options))
    assert done.returncode == 1
    assert "s3cret" not in done.stderr
