"""Forty true statements about small functions of the standard library and of well-known packages.

They were chosen before the prover could run any of them. `tools/library_proofs.py` tries to prove each.
Text has up to five characters of any kind, bytes up to five bytes, and a list up to five items.
"""

import base64
import bisect
import calendar
import collections
import colorsys
import email.utils
import heapq
import html
import ipaddress
import json.encoder
import ntpath
import posixpath
import quopri
import re
import shlex
import statistics
import string
import subprocess
import textwrap
import urllib.parse
import xml.sax.saxutils
from collections.abc import Callable
from typing import Any

import click.formatting
import dateutil.easter
import jinja2.filters
import markdown_it.common.utils
import packaging.utils
import pygments.util
import rich.markup
import toolz
import tornado.escape
from hypothesis import strategies as st

TEXT, BYTES, INTS = st.text(max_size=5), st.binary(max_size=5), st.lists(st.integers(), max_size=5)
SHORT_TEXT, UNIT = st.text(max_size=3), st.floats(0, 1)
STATEMENTS: dict[str, tuple[Callable[..., None], dict[str, Any]]] = {}


def about(function: str, **strategies: Any) -> Callable[[Callable[..., None]], None]:
    def keep(check: Callable[..., None]) -> None:
        STATEMENTS[function] = check, strategies

    return keep


@about("html.escape", s=TEXT)
def leaves_no_markup(s):
    assert not any(c in "<>\"'" for c in html.escape(s))


@about("xml.sax.saxutils.unescape", s=TEXT)
def undoes_escape(s):
    assert xml.sax.saxutils.unescape(xml.sax.saxutils.escape(s)) == s


@about("shlex.quote", s=TEXT)
def quotes_white_space(s):
    quoted = shlex.quote(s)
    assert (quoted == s and " " not in s) or (quoted[0] == quoted[-1] == "'")


@about("posixpath.normpath", path=TEXT.filter(lambda path: "\0" not in path))
def is_idempotent(path):
    assert posixpath.normpath(posixpath.normpath(path)) == posixpath.normpath(path)


@about("posixpath.splitext", path=TEXT)
def splits_at_a_dot(path):
    root, extension = posixpath.splitext(path)
    assert root + extension == path and (extension == "" or extension.startswith("."))


@about("posixpath.split", path=TEXT)
def tail_has_no_slash(path):
    head, tail = posixpath.split(path)
    assert "/" not in tail and path.startswith(head) and path.endswith(tail)


@about("posixpath.join", a=SHORT_TEXT, b=SHORT_TEXT)
def ends_with_the_last(a, b):
    assert posixpath.join(a, b).endswith(b)


@about("posixpath.commonprefix", a=TEXT, b=TEXT)
def starts_both(a, b):
    prefix = posixpath.commonprefix([a, b])
    assert a.startswith(prefix) and b.startswith(prefix)


@about("ntpath.splitdrive", path=TEXT)
def loses_nothing(path):
    assert "".join(ntpath.splitdrive(path)) == path


@about("textwrap.indent", s=TEXT)
def adds_only_the_prefix(s):
    assert textwrap.indent(s, "> ").replace(">", "").replace(" ", "") == s.replace(">", "").replace(" ", "")


@about("textwrap.dedent", s=TEXT)
def never_grows(s):
    assert len(textwrap.dedent(s)) <= len(s)


@about("string.capwords", s=TEXT)
def strips_the_ends(s):
    words = string.capwords(s)
    assert not words.startswith(" ") and not words.endswith(" ")


@about("re.escape", s=TEXT)
def at_most_doubles(s):
    assert len(s) <= len(re.escape(s)) <= 2 * len(s)


@about("email.utils.unquote", s=TEXT)
def never_lengthens(s):
    assert len(email.utils.unquote(s)) <= len(s)


@about("subprocess.list2cmdline", s=TEXT)
def quotes_a_space(s):
    assert " " not in s or subprocess.list2cmdline([s]).startswith('"')


@about("json.encoder.py_encode_basestring", s=TEXT)
def has_no_newline(s):
    assert "\n" not in json.encoder.py_encode_basestring(s)


@about("urllib.parse.quote_from_bytes", data=BYTES)
def has_no_space(data):
    assert " " not in urllib.parse.quote_from_bytes(data)


@about("urllib.parse.unquote_to_bytes", data=BYTES)
def is_no_longer(data):
    assert len(urllib.parse.unquote_to_bytes(data)) <= len(data)


@about("base64.b32encode", data=BYTES)
def pads_to_eight(data):
    assert len(base64.b32encode(data)) % 8 == 0


@about("base64.b16decode", data=BYTES)
def undoes_b16encode(data):
    assert base64.b16decode(base64.b16encode(data)) == data


@about("quopri.unhex", data=st.text("0123456789abcdefABCDEF", min_size=1, max_size=5))
def agrees_with_int(data):
    assert quopri.unhex(data.encode()) == int(data, 16)


@about("ipaddress.v4_int_to_packed", n=st.integers(0, 2**32 - 1))
def is_big_endian(n):
    assert int.from_bytes(ipaddress.v4_int_to_packed(n), "big") == n


@about("ipaddress.IPv4Address", n=st.integers(0, 2**32 - 1))
def parses_its_own_text(n):
    assert int(ipaddress.IPv4Address(str(ipaddress.IPv4Address(n)))) == n


@about("calendar.leapdays", year=st.integers())
def counts_leap_years(year):
    assert calendar.leapdays(year, year + 1) == calendar.isleap(year)


@about("colorsys.rgb_to_hsv", r=UNIT, g=UNIT, b=UNIT)
def value_is_the_largest(r, g, b):
    assert colorsys.rgb_to_hsv(r, g, b)[2] == max(r, g, b)


@about("bisect.insort", items=INTS.map(sorted), item=st.integers())
def keeps_the_order(items, item):
    bisect.insort(items, item)
    assert items == sorted(items)


@about("heapq.merge", a=st.lists(st.integers(), max_size=3), b=st.lists(st.integers(), max_size=3))
def merges_in_order(a, b):
    assert list(heapq.merge(sorted(a), sorted(b))) == sorted(a + b)


@about("statistics.median_low", items=INTS.filter(len))
def is_a_member(items):
    assert statistics.median_low(items) in items


@about("collections.Counter", s=TEXT)
def counts_every_character(s):
    assert sum(collections.Counter(s).values()) == len(s)


@about("packaging.utils.canonicalize_name", name=TEXT)
def has_no_underscore(name):
    assert "_" not in packaging.utils.canonicalize_name(name)


@about("toolz.unique", items=INTS)
def keeps_each_once(items):
    kept = list(toolz.unique(items))
    assert all(kept.count(item) == 1 for item in items)


@about("toolz.merge", a=st.dictionaries(st.integers(), st.integers(), max_size=3), key=st.integers())
def the_last_wins(a, key):
    assert toolz.merge(a, {key: 0})[key] == 0


@about("toolz.groupby", items=INTS)
def loses_no_item(items):
    assert sum(map(len, toolz.groupby(lambda item: item % 3, items).values())) == len(items)


@about("jinja2.filters.do_center", s=TEXT, width=st.integers(0, 8))
def fills_the_width(s, width):
    assert len(jinja2.filters.do_center(s, width)) == max(len(s), width)


@about("click.formatting.join_options", option=TEXT)
def keeps_one_option(option):
    assert click.formatting.join_options([option])[0] == option


@about("rich.markup.escape", s=TEXT)
def adds_only_backslashes(s):
    assert rich.markup.escape(s).replace("\\", "") == s.replace("\\", "")


@about("tornado.escape.squeeze", s=TEXT)
def leaves_no_two_spaces(s):
    assert "  " not in tornado.escape.squeeze(s)


@about("pygments.util.surrogatepair", code=st.integers(0x10000, 0x10FFFF))
def gives_two_surrogates(code):
    high, low = pygments.util.surrogatepair(code)
    assert 0xD800 <= high < 0xDC00 <= low < 0xE000


@about("markdown_it.common.utils.escapeHtml", s=TEXT)
def leaves_no_tag(s):
    assert "<" not in markdown_it.common.utils.escapeHtml(s)


@about("dateutil.easter.easter", year=st.integers(1583, 4099))
def is_in_spring(year):
    assert dateutil.easter.easter(year).month in (3, 4)
