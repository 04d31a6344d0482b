import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refactorscore.text.files import (
    MAX_SOURCE_BYTES,
    UnreadableSourceError,
    decode_source,
    read_source,
    write_atomically,
)
from refactorscore.text.snapshot import Snapshot
from support.samples import EXAMPLES

CODE = "int f(void){return 64;}\n" * 300


@pytest.mark.parametrize(
    ("text", "encoding", "mark"),
    [
        ("/* café */ int a;", "latin-1", ""),
        ("/* Größe für été, © José */\n" + CODE, "cp1252", ""),
        ('char *s = "表"; // ソースを表示する\n' + CODE, "shift_jis", ""),
        ("// привет, мир\n" + CODE, "cp1251", ""),
        ("// 🚀\n" + CODE, "utf-8", "\ufeff"),
        ("// é\n" + CODE, "utf-16-le", "\ufeff"),
        ("// é\n" + CODE, "utf-16-be", "\ufeff"),
        (CODE, "utf-16-le", ""),
        (CODE, "utf-32-le", "\ufeff"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_a_file_reads_as_its_text_and_saves_as_it_was(text, encoding, mark):
    raw = (mark + text).encode(encoding)
    source = decode_source(raw)
    assert source.snapshot.data.decode() == text
    assert source.encode(source.snapshot) == raw


WORDS = {
    **dict.fromkeys(
        ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be"), "é 更新 🚀 итог \x1b[0m"
    ),
    "latin-1": "café Größe © 20°C ±1 µs",
    "cp1252": "prix € “ok” – été",
    "cp1251": "итого сумма заказа да",
    "shift_jis": "処理終了 合計を更新 ソース 可能 表示",
    "euc_jp": "処理終了 合計を更新 値",
    "gb18030": "检查参数是否合法 更新总数 初始化 返回值",
    "big5": "更新總數 功能 許可 傳回",
    "cp949": "합계 갱신 초기화 값",
}


@pytest.mark.parametrize("encoding", WORDS)
@given(st.data())
def test_one_short_comment_loses_no_code_and_no_byte(encoding, data):
    words = data.draw(st.lists(st.sampled_from(WORDS[encoding].split()), min_size=1, max_size=3))
    comment = data.draw(st.sampled_from(("//%s", "// %s", "/* %s */"))) % " ".join(words)
    before, after = EXAMPLES["inventory.c"].split("/* update the total */", 1)
    raw = (before + comment + after).encode(encoding)
    source = decode_source(raw)
    text = source.snapshot.data.decode()
    assert (text.startswith(before), text.endswith(after), text.count("\\\n")) == (True, True, 0)
    assert source.encode(source.snapshot) == raw


@pytest.mark.parametrize("comment", ["© 2020", "20°C", "prix en €"])
def test_a_lone_western_sign_is_read_as_itself(comment):
    text = f"{CODE}// {comment}\n"
    assert decode_source(text.encode("cp1252")).snapshot.data.decode() == text


def test_an_untouched_line_keeps_its_own_spelling_of_a_character():
    line = b"// \x87\x90\n"
    assert line.decode("cp932").encode("cp932") != line
    source = decode_source(line + b"int a;\n", "cp932")
    assert source.encode(Snapshot(source.snapshot.data.replace(b"a;", b"b;"))) == line + b"int b;\n"


def test_a_wrong_stated_encoding_is_named_with_the_line():
    with pytest.raises(UnreadableSourceError, match="line 2 is not valid utf-8"):
        decode_source(b"int a;\n// \xe9\n", "utf-8")


@pytest.mark.parametrize(
    "raw", [b"\x7fELF\x02\x01\x01" + bytes(9) + bytes(range(256)), b"int a;\0\0\1", b"\0\1\2\3" * 10]
)
def test_binary_files_are_refused(raw):
    with pytest.raises(UnreadableSourceError, match="binary"):
        decode_source(raw)


def test_unreadable_files_give_their_reason(tmp_path):
    os.mkfifo(tmp_path / "pipe.c")
    with (tmp_path / "big.c").open("wb") as file:
        file.truncate(MAX_SOURCE_BYTES + 1)
    for name, reason in {
        "pipe.c": "not a regular file",
        "big.c": "limit of 16 MiB",
        "gone.c": "No such",
    }.items():
        with pytest.raises(UnreadableSourceError, match=reason):
            read_source(tmp_path / name)


def test_an_atomic_write_keeps_the_link_and_the_mode(tmp_path):
    target, link = tmp_path / "a.c", tmp_path / "link.c"
    target.write_bytes(b"old")
    target.chmod(0o750)
    link.symlink_to(target)
    write_atomically(link, b"new")
    assert (target.read_bytes(), target.stat().st_mode & 0o777, link.is_symlink()) == (b"new", 0o750, True)
    assert sorted(tmp_path.iterdir()) == [target, link]


def test_a_write_keeps_hard_links_and_the_owner(tmp_path):
    first, second, alone = (tmp_path / name for name in "abc")
    first.write_bytes(b"old")
    second.hardlink_to(first)
    write_atomically(first, b"new")
    assert second.read_bytes() == b"new"
    alone.write_bytes(b"old")
    if getattr(os, "geteuid", lambda: 1)() == 0:
        os.chown(alone, 4711, 4712)
    owner = alone.stat().st_uid, alone.stat().st_gid
    write_atomically(alone, b"new")
    assert (alone.read_bytes(), alone.stat().st_uid, alone.stat().st_gid) == (b"new", *owner)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
def test_a_stray_nul_does_not_make_a_file_binary(encoding):
    text = 'char *key = "a\0b"; // Déjà vu, café\n' + "int count_of_things = 0;\n" * 30
    raw = ("\ufeff" * (encoding == "utf-16-le") + text).encode(encoding)
    source = decode_source(raw)
    assert source.snapshot.data.startswith(b'char *key = "a\0b"; //')
    assert source.snapshot.line_count == Snapshot.of(text).line_count
    assert source.encode(source.snapshot) == raw
