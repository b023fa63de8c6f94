"""Reading a report as its reader would."""

import base64
import html
import re
from pathlib import Path


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).replace("\u200b", "").split())


class Page:
    def __init__(self, name="r.html"):
        self.markup = Path(name).read_text("utf-8")
        self.text = text_of(self.markup.partition("<body>")[2])
        opening = re.search(
            r'<section id="verdict" class="(\w+)">(.*?)</section>', self.markup, re.S
        )
        self.tone = opening[1]
        self.opening = text_of(opening[2])
        self.headline = text_of(re.search(r"<strong>(.*?)</strong>", opening[2])[1])

    def under(self, heading):
        """The markup from a heading to the end of its section."""
        start = re.search(rf"<h[23]>{re.escape(heading)}", self.markup)
        assert start, f"no heading begins with {heading!r}"
        return self.markup[start.end() :].partition("</section>")[0]

    def table(self, heading):
        """The first under a heading, as a list of cells for each column."""
        table = self.under(heading).partition("</table>")[0]
        header = [text_of(cell) for cell in re.findall(r"<th(?: [^>]*)?>(.*?)</th>", table)]
        cells = [text_of(cell) for cell in re.findall(r"<td[^>]*>(.*?)</td>", table)]
        return {name: cells[at :: len(header)] for at, name in enumerate(header)}

    def rows(self, heading):
        """The positions in the table of the rows that are listed, under a line of names."""
        return [int(number) - 2 for number in self.table(heading)["Row"]]

    def bars(self, heading):
        pattern = r'<span>(.*?)</span>\s*<span class="track">.*\s*<span class="number">(.*?)<'
        return {text_of(name): text for name, text in re.findall(pattern, self.under(heading))}

    def pictures(self, heading=None):
        markup = self.markup if heading is None else self.under(heading)
        return [base64.b64decode(code).decode() for code in re.findall('base64,([^"]+)', markup)]
