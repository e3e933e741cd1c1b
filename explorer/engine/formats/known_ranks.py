"""The patterns and special tokens of the well-known rank files, which hold neither."""

from typing import NamedTuple

from explorer.engine.text.patterns import GPT2, GPT4O, PATTERNS


class KnownRanks(NamedTuple):
    name: str
    pattern: str
    special_tokens: dict[str, int]


def _numbered(first_id: int, names: list[str]) -> dict[str, int]:
    return {f"<|{name}|>": id for id, name in enumerate(names, first_id)}


def _reserved(kind: str, start: int, stop: int) -> list[str]:
    return [f"{kind}reserved_special_token_{number}" for number in range(start, stop)]


_LLAMA_3 = [
    *["begin_of_text", "end_of_text", *_reserved("", 0, 2), "finetune_right_pad_id", "step_id"],
    *["start_header_id", "end_header_id", "eom_id", "eot_id", "python_tag", "image", *_reserved("", 2, 246)],
]
_LLAMA_4 = [
    *["begin_of_text", "end_of_text", "fim_prefix", "fim_middle", "fim_suffix"],
    *["header_start", "header_end", "eom", "eot", "step", *_reserved("text_post_train_", 0, 6)],
    *["python_start", "python_end", "finetune_right_pad", *_reserved("text_post_train_", 8, 69)],
    *["image_start", "image_end", *_reserved("vision_", 0, 2), "tile_x_separator", "tile_y_separator"],
    *[*_reserved("vision_", 2, 6), "image", *_reserved("vision_", 6, 7), "patch"],
    *[*_reserved("vision_", 7, 1048), *_reserved("reasoning_", 0, 8)],
    *["reasoning_thinking_start", "reasoning_thinking_end", *_reserved("", 0, 904)],
]
_CL100K = _numbered(100257, ["endoftext", "fim_prefix", "fim_middle", "fim_suffix"]) | {
    "<|endofprompt|>": 100276
}

# By the start of the file's SHA-256.
KNOWN_RANKS = {
    "306cd27f03c1a714": KnownRanks("r50k_base", GPT2, {"<|endoftext|>": 50256}),
    "94b5ca7dff4d0076": KnownRanks("p50k_base", GPT2, {"<|endoftext|>": 50256}),
    "223921b76ee99bde": KnownRanks("cl100k_base", PATTERNS["gpt4"], _CL100K),
    "446a9538cb6c348e": KnownRanks("o200k_base", GPT4O, {"<|endoftext|>": 199999, "<|endofprompt|>": 200018}),
    "82e9d31979e92ab9": KnownRanks("Llama 3", PATTERNS["llama3"], _numbered(128000, _LLAMA_3)),
    "d0bdbaf59b0762c8": KnownRanks("Llama 4", GPT4O, _numbered(200000, _LLAMA_4)),
}

TEKKEN_PATTERN = GPT4O.replace("(?i:'s|'t|'re|'ve|'m|'ll|'d)?", "").replace("{1,3}", "")

# What a tekken.json up to version 7 leaves unsaid.
TEKKEN_SPECIAL_TOKENS = [
    *["<unk>", "<s>", "</s>", "[INST]", "[/INST]", "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]"],
    *["[TOOL_RESULTS]", "[/TOOL_RESULTS]", "[TOOL_CALLS]", "[IMG]", "<pad>", "[IMG_BREAK]", "[IMG_END]"],
    *["[PREFIX]", "[MIDDLE]", "[SUFFIX]", "[SYSTEM_PROMPT]", "[/SYSTEM_PROMPT]", "[TOOL_CONTENT]"],
]
