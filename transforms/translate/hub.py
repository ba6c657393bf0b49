"""Files on the Hugging Face Hub. Its client reads `HF_TOKEN` from the environment, so no token passes through here."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from schemas.errors import UserError, needs_extra


class HubFile(NamedTuple):
    repository: str
    name: str
    kind: str = "model"

    @property
    def identity(self) -> str:
        return f"{self.repository}/{self.name}"

    def download(self) -> Path:
        with self._reaching():
            from huggingface_hub import hf_hub_download

            return Path(hf_hub_download(self.repository, self.name, repo_type=self.kind))

    def require_access(self) -> None:
        """One request, which downloads nothing."""
        with self._reaching():
            from huggingface_hub import get_hf_file_metadata, hf_hub_url

            get_hf_file_metadata(hf_hub_url(self.repository, self.name, repo_type=self.kind))

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            with needs_extra("translate"):
                yield
        except UserError:
            raise
        # The hub's client and its HTTP library have errors of their own, with no common base.
        except Exception as error:
            cause = (str(error).strip() or type(error).__name__).splitlines()[0]
            page = f"https://huggingface.co/{'datasets/' if self.kind == 'dataset' else ''}{self.repository}"
            raise UserError(
                f"cannot download {self.identity} ({cause}). If gated, accept the terms at {page} and set HF_TOKEN"
            ) from None
