"""Logs in to Amazon MSK with IAM, through AWS's signer."""

from typing import Any

from newsfold.errors import MissingExtra


def msk_iam_options(region: str) -> dict[str, Any]:
    """The signer finds the credentials as every AWS SDK does. librdkafka asks for a new token before one expires."""
    try:
        from aws_msk_iam_sasl_signer import MSKAuthTokenProvider
    except ImportError as error:
        raise MissingExtra("MSK IAM", "msk") from error

    def token(_: str) -> tuple[str, float]:
        signed, expiry_ms = MSKAuthTokenProvider.generate_auth_token(region)
        return signed, expiry_ms / 1000

    return {"security.protocol": "SASL_SSL", "sasl.mechanism": "OAUTHBEARER", "oauth_cb": token}
