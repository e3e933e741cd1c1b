"""Running a chat template, in a worker process.

A template is a stranger's code. Jinja's sandbox keeps it away from files and from Python, but not from using
up time or memory, so the process has limits on both.
"""

import contextlib
import faulthandler
import json
import os
from datetime import datetime
from functools import cache, lru_cache, partial
from typing import Any, ClassVar, NoReturn

import jinja2
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace


class Refusal(Exception):
    """The template itself says that the messages are not as it needs them."""


class GenerationTag(Extension):
    """`{% generation %}` marks the assistant's words for training, and changes no text."""

    tags: ClassVar[set[str]] = {"generation"}  # type: ignore[misc]

    def parse(self, parser: Parser) -> jinja2.nodes.Scope:
        line = next(parser.stream).lineno
        return jinja2.nodes.Scope(parser.parse_statements(("name:endgeneration",), True), lineno=line)


class PublicNamespace(Namespace):
    """Python calls attributes such as `__html__` by itself, outside the sandbox's checks."""

    def __setitem__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            raise jinja2.exceptions.SecurityError(f"a namespace cannot hold {name!r}")
        super().__setitem__(name, value)


def dictionary(*pairs: Any, **named: Any) -> dict[str, Any]:
    """A function in place of the class, whose methods would get round the sandbox."""
    return dict(*pairs, **named)


def namespace(*pairs: Any, **named: Any) -> Namespace:
    made = PublicNamespace()
    for name, value in dict(*pairs, **named).items():
        made[name] = value
    return made


def strftime_now(layout: str) -> str:
    return datetime.now().strftime(layout)


def refuse(message: object) -> NoReturn:
    raise Refusal(message)


@lru_cache(16)
def compiled(source: str) -> jinja2.Template:
    """With the options, functions and filter that transformers gives a template."""
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=[GenerationTag, loopcontrols]
    )
    environment.filters["tojson"] = partial(json.dumps, ensure_ascii=False)  # Jinja's own escapes for HTML
    environment.globals |= {
        "dict": dictionary,
        "namespace": namespace,
        "raise_exception": refuse,
        "strftime_now": strftime_now,
    }
    return environment.from_string(source)


def answer(source: str, variables: str, longest: int, seconds: int) -> tuple[str, str]:
    """The outcome, and either the text or what went wrong. `variables` is JSON."""
    # This watchdog needs no turn in the interpreter, so it also ends one huge multiplication.
    faulthandler.dump_traceback_later(seconds, exit=True, file=_nowhere())
    try:
        parts, size = [], 0
        for part in compiled(source).generate(json.loads(variables)):
            parts.append(part)
            if (size := size + len(part)) > longest:
                return "too long", ""
        return "text", "".join(parts)
    except Refusal as refusal:
        return "refused", str(refusal)[:300]
    except MemoryError:
        return "too large", ""
    except Exception as error:
        return "failed", str(error)[:300] or type(error).__name__
    finally:
        faulthandler.cancel_dump_traceback_later()


@cache
def _nowhere() -> int:
    return os.open(os.devnull, os.O_WRONLY)


def limit_memory(size: int) -> None:
    with contextlib.suppress(ImportError, ValueError):  # Windows has no such limit, and macOS refuses it
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (size, size))
