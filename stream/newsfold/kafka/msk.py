"""Logs in to Amazon MSK with IAM, through AWS's signer."""

from collections.abc import Callable
from typing import Any

from newsfold.errors import MissingExtra, Unreachable


def msk_iam_options(region: str) -> dict[str, Any]:
    """The credentials are found as every AWS SDK finds them. librdkafka asks for a new token before one expires."""
    sign = _signer(region)
    try:
        first = [sign()]  # here, since the client would report a failure only as a timeout
    except Exception as error:
        raise Unreachable(f"cannot sign in to MSK with IAM: {error}") from None
    return {
        "security.protocol": "SASL_SSL",
        "sasl.mechanism": "OAUTHBEARER",
        "oauth_cb": lambda _: first.pop() if first else sign(),
    }


def _signer(region: str) -> Callable[[], tuple[str, float]]:
    """Gives a function that makes a token, and tells when that expires."""
    try:
        from aws_msk_iam_sasl_signer.MSKAuthTokenProvider import generate_auth_token_from_credentials_provider
        from botocore.credentials import CredentialProvider, RefreshableCredentials
        from botocore.session import Session
    except ImportError as error:
        raise MissingExtra("MSK IAM", "msk") from error

    class OnePrincipal(CredentialProvider):  # type: ignore[misc]
        """MSK refuses a connection whose principal changes, and each new search gives an assumed role a new name.

        So credentials that renew themselves are kept. Others are read again, since their file may have changed.
        """

        found: Any = None

        def load(self) -> Any:
            if not isinstance(self.found, RefreshableCredentials):
                self.found = Session().get_credentials()
            if self.found is None:
                raise LookupError("no AWS credentials were found")
            return self.found.get_frozen_credentials()

    provider = OnePrincipal()

    def sign() -> tuple[str, float]:
        token, expiry_ms = generate_auth_token_from_credentials_provider(region, provider)
        return token, expiry_ms / 1000

    return sign
