"""The one exception that users are meant to read."""


class FoldwiseError(Exception):
    """Something the user can put right. The message is plain text that names the cause and a way out."""


def first_line(error: BaseException) -> str:
    """What a library's exception says, cut to fit into a message of ours."""
    lines = str(error).strip().splitlines()
    return lines[0][:300] if lines else type(error).__name__
