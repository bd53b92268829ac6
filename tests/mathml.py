"""The MathML elements that need a fixed number of children, and a check of them."""

from bs4 import BeautifulSoup

CHILDREN = dict.fromkeys(["msub", "msup", "mfrac", "mroot", "munder", "mover"], 2) | {"msubsup": 3, "munderover": 3}


def malformed(html):
    nodes = BeautifulSoup(html, "html.parser").find_all(list(CHILDREN))
    assert nodes, "There is no formula to check."
    return [str(node) for node in nodes if len(node.find_all(recursive=False)) != CHILDREN[node.name]]
