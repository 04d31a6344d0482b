"""A Hugging Face causal model with PEFT adapters that are switched for each question."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

import torch
from peft import PeftModel
from transformers import AutoModelForCausalLM, AutoTokenizer, BitsAndBytesConfig

from refactorscore.errors import UsageError

_PLACEHOLDER = "\0code\0"


class CausalModel:
    def __init__(self, base: str, adapters: Sequence[str] = (), four_bits: bool = False) -> None:
        """No code from the model's repository is run."""
        options: dict[str, Any] = {"trust_remote_code": False, "dtype": torch.float32}
        if torch.cuda.is_available():
            half = torch.bfloat16 if torch.cuda.is_bf16_supported() else torch.float16
            options |= {"dtype": half, "device_map": "auto"}
            if four_bits:
                options["quantization_config"] = BitsAndBytesConfig(
                    load_in_4bit=True,
                    bnb_4bit_quant_type="nf4",
                    bnb_4bit_use_double_quant=True,
                    bnb_4bit_compute_dtype=half,
                )
        self._names = {adapter: f"adapter{number}" for number, adapter in enumerate(adapters)}
        loading = base
        # The libraries raise many kinds of error for a model that cannot be had.
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(base, trust_remote_code=False)
            self.network: Any = AutoModelForCausalLM.from_pretrained(base, **options)
            for loading, name in self._names.items():
                if isinstance(self.network, PeftModel):
                    self.network.load_adapter(loading, name)
                else:
                    self.network = PeftModel.from_pretrained(self.network, loading, name)
        except Exception as error:
            raise UsageError(f"{loading} cannot be loaded: {' '.join(str(error).split())[:300]}") from error
        self.network.eval()

    def prompt_ids(self, system: str, prompt: str) -> list[int]:
        """Code that spells a special token stays text, so it cannot end its turn and speak as another."""
        encode = self.tokenizer.encode
        content = encode(prompt, add_special_tokens=False, split_special_tokens=True)
        if not self.tokenizer.chat_template:
            return [*encode(f"{system}\n"), *content, *encode("\nAnswer:\n", add_special_tokens=False)]
        messages = [{"role": "system", "content": system}, {"role": "user", "content": _PLACEHOLDER}]
        try:
            frame = self.tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
        except Exception:
            # Some templates have no system turn.
            alone = [{"role": "user", "content": f"{system}\n{_PLACEHOLDER}"}]
            frame = self.tokenizer.apply_chat_template(alone, tokenize=False, add_generation_prompt=True)
        before, after = (encode(part, add_special_tokens=False) for part in frame.split(_PLACEHOLDER))
        return [*before, *content, *after]

    def answer_ids(self, answer: str) -> list[int]:
        ids = self.tokenizer.encode(answer, add_special_tokens=False, split_special_tokens=True)
        return [*ids, self.tokenizer.eos_token_id]

    @torch.no_grad()
    def generate(
        self,
        prompts: Sequence[list[int]],
        adapter: str,
        most_tokens: int,
        on_token: Callable[[int], None] | None = None,
    ) -> list[tuple[str, bool]]:
        """Greedy, and by the base model if there is no adapter. Also says of each text whether it was cut."""
        longest, end = max(map(len, prompts)), self.tokenizer.eos_token_id
        room = getattr(self.network.config, "max_position_embeddings", longest + most_tokens) - longest
        if room <= 0:
            raise UsageError(f"the question has {longest} tokens, more than this model can read")
        ids = torch.tensor(
            [[end] * (longest - len(each)) + each for each in prompts], device=self.network.device
        )
        mask = torch.tensor(
            [[0] * (longest - len(each)) + [1] * len(each) for each in prompts], device=ids.device
        )

        def count(so_far: torch.Tensor, _: torch.Tensor, **__: Any) -> torch.Tensor:
            if on_token:
                on_token(so_far.shape[1] - longest)
            return so_far.new_zeros(len(so_far), dtype=torch.bool)

        if adapter:
            self.network.set_adapter(self._names[adapter])
        with self.network.disable_adapter() if self._names and not adapter else nullcontext():
            written = self.network.generate(
                input_ids=ids,
                attention_mask=mask,
                max_new_tokens=min(most_tokens, room),
                do_sample=False,
                pad_token_id=end,
                stopping_criteria=[count],
            )[:, longest:].tolist()
        special = set(self.tokenizer.all_special_ids)
        return [
            (self.tokenizer.decode(each, skip_special_tokens=True), each[-1] not in special)
            for each in written
        ]
