from hypothesis import strategies as st
from tornado.httputil import parse_cookie

from lemmacheck import Claim

claim = Claim("tornado.cookies", "A quoted cookie is parsed in linear time")


@claim.growth({"value": st.text()}, size=lambda value: len(value), steps=lambda n: n, scope="any text")
def is_linear(value):
    parse_cookie(f'name="{value}"')
