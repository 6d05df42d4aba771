"""What a user may choose for one run. Light to import, since the command's help needs it."""

from typing import Literal

Keep = Literal["first", "center", "latest"]
Only = Literal["kept", "unique", "related", "duplicate"]
