import pytest

from dashboards.changes.documents import render_document


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("# Title\n", ""),
        ("# Title\n## Why\nOne\n`two`", "<h3>Why</h3><p>One<br><code>two</code></p>"),
        ("- a\n- b", "<ul><li>a</li><li>b</li></ul>"),
        ("```\n# <b>\n```", "<pre><code># &lt;b&gt;</code></pre>"),
        ("<script>a()</script>", "<p>&lt;script&gt;a()&lt;/script&gt;</p>"),
        ("[a](https://example.com/)", '<p><a href="https://example.com/">a</a></p>'),
        ("![a](https://example.com/a.png)", '<p>!<a href="https://example.com/a.png">a</a></p>'),
        ("[a](JavaScript:b)", "<p>[a](JavaScript:b)</p>"),
        ("<javascript:b>", "<p>&lt;javascript:b&gt;</p>"),
        ("[a](../design.md)", "<p>[a](../design.md)</p>"),
        ("[a]: https://example.com/", "<p>[a]: https://example.com/</p>"),
        ("| a |\n| :-: |", "<p>| a |<br>| :-: |</p>"),
        ("\x1b[31mred", "<p>red</p>"),
    ],
)
def test_markdown_becomes_only_harmless_html(markdown, html):
    assert render_document(markdown).replace("\n", "") == html
