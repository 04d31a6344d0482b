"""A real llama-server on loopback, with a Llama-style Hugging Face model converted for it."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import gguf
import httpx
from transformers import AutoModelForCausalLM, AutoTokenizer

from support.editors import PATIENCE_SECONDS, tool


def write_gguf(name, path):
    network, tokenizer = AutoModelForCausalLM.from_pretrained(name), AutoTokenizer.from_pretrained(name)
    config, writer = network.config, gguf.GGUFWriter(path, "llama")
    stated = config.to_dict()
    tokens = tokenizer.convert_ids_to_tokens(range(config.vocab_size))
    kinds = [
        gguf.TokenType.CONTROL if number in tokenizer.added_tokens_decoder else gguf.TokenType.NORMAL
        for number in range(len(tokens))
    ]
    merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
    for key, value in {
        "block_count": config.num_hidden_layers,
        "context_length": config.max_position_embeddings,
        "embedding_length": config.hidden_size,
        "feed_forward_length": config.intermediate_size,
        "head_count": config.num_attention_heads,
        "head_count_kv": config.num_key_value_heads,
        "layer_norm_rms_eps": config.rms_norm_eps,
        "rope_freq_base": stated.get("rope_parameters", stated)["rope_theta"],
        "tokenizer_model": "gpt2",
        "tokenizer_pre": "smollm",
        "token_list": tokens,
        "token_types": kinds,
        "token_merges": [" ".join(pair) for pair in merges],
        "eos_token_id": tokenizer.eos_token_id,
        "add_bos_token": False,
        "chat_template": tokenizer.chat_template,
    }.items():
        getattr(writer, f"add_{key}")(value)
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    half_a_head = config.hidden_size // config.num_attention_heads // 2
    for key, weight in network.named_parameters():
        if key.endswith(("q_proj.weight", "k_proj.weight")):
            # transformers rotates the two halves of a head against each other, llama.cpp its neighbours.
            weight = weight.unflatten(0, (-1, 2, half_a_head)).transpose(1, 2).flatten(0, 2)
        values = (weight.half() if weight.dim() > 1 else weight.float()).detach().numpy()
        writer.add_tensor(names.get_name(key.removesuffix(".weight")) + ".weight", values)
    for write in (
        writer.write_header_to_file,
        writer.write_kv_data_to_file,
        writer.write_tensors_to_file,
        writer.close,
    ):
        write()


@contextmanager
def llama_server(model, *options):
    """Yields its URL."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    fixed = f"--host 127.0.0.1 --port {port} --ctx-size 2048 --parallel 1 --threads 1 --seed 1"
    fixed += " --offline --log-disable"
    with subprocess.Popen(
        [tool("llama/bin/llama-server"), "--model", model, *fixed.split(), *options]
    ) as process:
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not _is_ready(port):
                assert process.poll() is None and time.monotonic() < deadline, "llama-server did not start"
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def _is_ready(port):
    with suppress(httpx.TransportError):
        return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    return False
