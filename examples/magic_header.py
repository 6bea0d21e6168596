from hypothesis import strategies as st

from lemmacheck import Claim


def payload(packet):
    if packet[:4] == b"LMCK" and len(packet) > 6 and packet[4] == sum(packet[5:]) % 256:
        return packet[5:].decode()  # should allow bytes that are not text
    return None


robust = Claim("packet.robust", "No packet makes the parser raise")


@robust.search({"packet": st.binary()})
def never_raises(packet):
    payload(packet)
