"""What the files beside a model say about it: tokenizer_config.json and its older companions."""

from collections.abc import Mapping

from explorer.engine.conventions import ROLES, ChatTemplate, Conventions, added_around, assign_roles
from explorer.engine.errors import ExplorerError
from explorer.engine.formats.text_files import decode, parse_json
from explorer.engine.vocabulary import Vocabulary
from explorer.engine.writers import pipeline
from explorer.engine.writers.pipeline import Json
from explorer.engine.writers.transformers_folder import PAD_STAND_IN

CONFIG_FILES = (
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "chat_template.jinja",
)
_MODEL_OPTIONS = {
    "model_max_length": int,
    "padding_side": str,
    "truncation_side": str,
    "model_input_names": list,
    "clean_up_tokenization_spaces": bool,
}


class Config:
    """With no files it is empty, and everything takes its usual value."""

    def __init__(self, files: Mapping[str, bytes] = {}) -> None:
        self.options = _json_object(files, "tokenizer_config.json")
        self._added_ids: Json = {}
        if "added_tokens_decoder" not in self.options:  # that key replaced the two older files
            self.options |= _json_object(files, "special_tokens_map.json")
            self._added_ids = _json_object(files, "added_tokens.json")
        if "chat_template.jinja" in files:
            template = decode("chat_template.jinja", files["chat_template.jinja"])
            self.options["chat_template"] = template.replace("\r\n", "\n")

    @property
    def roles(self) -> dict[str, str | None]:
        """The roles that the files name. None says that no token has the role."""
        named = {r: _spelling(self.options[f"{r}_token"]) for r in ROLES if f"{r}_token" in self.options}
        if named.get("pad") and named["pad"] == self.options.get(PAD_STAND_IN):
            named["pad"] = None
        return named

    @property
    def chat_template(self) -> ChatTemplate:
        template = self.options.get("chat_template")
        return template if template and isinstance(template, str | list) else None

    @property
    def model_options(self) -> Json:
        given = {name: value for name in _MODEL_OPTIONS if (value := self.options.get(name))}
        return {name: value for name, value in given.items() if isinstance(value, _MODEL_OPTIONS[name])}

    def added_tokens(self) -> list[Json]:
        """As tokenizer.json lists them, for a model file that has no such list."""
        try:
            listed = {int(id): token for id, token in self.options.get("added_tokens_decoder", {}).items()}
            special = {
                *self.roles.values(),
                *map(_spelling, self.options.get("additional_special_tokens") or []),
            }
            for token, id in self._added_ids.items():
                listed[int(id)] = {
                    "content": token,
                    "special": token in special,
                    "normalized": token not in special,
                }
            return [
                pipeline.added_token(id, token["content"]) | token for id, token in sorted(listed.items())
            ]
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise ExplorerError(
                "The added tokens in tokenizer_config.json are damaged. Download the file again."
            ) from error

    def conventions(self, vocabulary: Vocabulary, own_roles: Mapping[str, str] = {}) -> Conventions:
        """`own_roles` are those that the model file names."""
        roles = assign_roles(vocabulary, {**own_roles, **self.roles})
        before, after = added_around(roles)
        if "add_bos_token" in self.options and "bos" in roles:
            before = [roles["bos"]] if self.options["add_bos_token"] else []
        if "add_eos_token" in self.options and "eos" in roles:
            after = [roles["eos"]] if self.options["add_eos_token"] else []
        before_ids, after_ids = ([vocabulary.ids[token] for token in side] for side in (before, after))
        options = self.model_options | self._other_special_tokens(vocabulary)
        return Conventions(roles, before_ids, after_ids, self.chat_template, options)

    def _other_special_tokens(self, vocabulary: Vocabulary) -> Json:
        """Those with no role: a list, such as T5's sentinels, and any with a name, such as `image_token`.

        One that the vocabulary lacks is left out, since transformers would give it a new id.
        """
        special = {vocabulary.pieces[id] for id in vocabulary.special_ids}
        extra, older = map(self.options.get, ("extra_special_tokens", "additional_special_tokens"))
        named = self.options | extra if isinstance(extra, dict) else self.options
        with_roles = {PAD_STAND_IN, *(f"{role}_token" for role in ROLES)}
        found: Json = {
            name: _spelling(token)
            for name, token in named.items()
            if name.endswith("_token") and name not in with_roles and _spelling(token) in special
        }
        listed = next((each for each in (extra, older) if each and isinstance(each, list)), [])
        tokens = [token for token in map(_spelling, listed) if token in special]
        return found | {"additional_special_tokens": tokens} if tokens else found


def _json_object(files: Mapping[str, bytes], name: str) -> Json:
    document = parse_json(name, decode(name, files[name])) if name in files else {}
    if not isinstance(document, dict):
        raise ExplorerError(f"{name} does not hold a JSON object. Download it again.")
    return document


def _spelling(token: object) -> str | None:
    """A token is written as a string, or as an object with its flags."""
    token = token.get("content") if isinstance(token, dict) else token
    return token if isinstance(token, str) else None
