"""Logs in to Amazon MSK with IAM, through AWS's signer."""

from typing import Any

from newsfold.errors import MissingExtra, Unreachable


def msk_iam_options(region: str) -> dict[str, Any]:
    """The signer finds the credentials as every AWS SDK does. librdkafka asks for a new token before one expires."""
    try:
        from aws_msk_iam_sasl_signer import MSKAuthTokenProvider
    except ImportError as error:
        raise MissingExtra("MSK IAM", "msk") from error

    def sign() -> tuple[str, float]:
        token, expiry_ms = MSKAuthTokenProvider.generate_auth_token(region)
        return token, expiry_ms / 1000

    try:
        first = [sign()]  # here, since the client would report a failure only as a timeout
    except Exception as error:
        raise Unreachable(f"cannot sign in to MSK with IAM: {error}") from None
    return {
        "security.protocol": "SASL_SSL",
        "sasl.mechanism": "OAUTHBEARER",
        "oauth_cb": lambda _: first.pop() if first else sign(),
    }
