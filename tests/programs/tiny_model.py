"""Write a two-layer Llama with seeded random weights, in GGUF version 3."""

import random
import struct
import sys
from pathlib import Path

WIDTH, HIDDEN, LAYERS, HEADS = 64, 128, 2, 2
TOKENS = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
ALIGNMENT = 32
UINT32, INT32, FLOAT32, STRING, ARRAY = 4, 5, 6, 8, 9
UNKNOWN_TOKEN, CONTROL_TOKEN, BYTE_TOKEN = 2, 3, 6
F32, F16 = 0, 1


def string(text: str) -> bytes:
    return struct.pack("<Q", len(text)) + text.encode("ascii")


def number(value: int) -> bytes:
    return struct.pack("<II", UINT32, value)


def array(kind: int, items: list[bytes]) -> bytes:
    return struct.pack("<IIQ", ARRAY, kind, len(items)) + b"".join(items)


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % ALIGNMENT)


def metadata() -> dict[str, bytes]:
    kinds = [UNKNOWN_TOKEN, CONTROL_TOKEN, CONTROL_TOKEN] + [BYTE_TOKEN] * 256
    return {
        "general.architecture": struct.pack("<I", STRING) + string("llama"),
        "llama.context_length": number(256),
        "llama.embedding_length": number(WIDTH),
        "llama.feed_forward_length": number(HIDDEN),
        "llama.block_count": number(LAYERS),
        "llama.attention.head_count": number(HEADS),
        "llama.attention.layer_norm_rms_epsilon": struct.pack("<If", FLOAT32, 1e-5),
        "tokenizer.ggml.model": struct.pack("<I", STRING) + string("llama"),
        "tokenizer.ggml.tokens": array(STRING, [string(token) for token in TOKENS]),
        "tokenizer.ggml.token_type": array(INT32, [struct.pack("<i", kind) for kind in kinds]),
    }


def shapes() -> dict[str, tuple[int, ...]]:
    block = {
        "attn_norm": (WIDTH,),
        **{f"attn_{part}": (WIDTH, WIDTH) for part in ("q", "k", "v", "output")},
        "ffn_norm": (WIDTH,),
        "ffn_gate": (WIDTH, HIDDEN),
        "ffn_up": (WIDTH, HIDDEN),
        "ffn_down": (HIDDEN, WIDTH),
    }
    return {
        "token_embd": (WIDTH, len(TOKENS)),
        **{f"blk.{n}.{name}": shape for n in range(LAYERS) for name, shape in block.items()},
        "output_norm": (WIDTH,),
        "output": (WIDTH, len(TOKENS)),
    }


def main() -> None:
    generator = random.Random(1)
    header = b"GGUF" + struct.pack("<IQQ", 3, len(shapes()), len(metadata()))
    header += b"".join(string(key) + value for key, value in metadata().items())
    data = b""
    for name, shape in shapes().items():
        is_norm = len(shape) == 1
        header += string(f"{name}.weight") + struct.pack(
            f"<I{len(shape)}QIQ", len(shape), *shape, F32 if is_norm else F16, len(data)
        )
        count = shape[0] if is_norm else shape[0] * shape[1]
        weights = [is_norm + generator.uniform(-0.2, 0.2) for _ in range(count)]
        data += padded(struct.pack(f"<{count}{'f' if is_norm else 'e'}", *weights))
    Path(sys.argv[1]).write_bytes(padded(header) + data)


if __name__ == "__main__":
    main()
