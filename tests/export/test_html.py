from logic2neuron.export.html import Html, html


def test_values_are_text_unless_they_are_html():
    name, cells = '<b a="1">&\x1b', [html(t"<td>{sign}</td>") for sign in "<>"]
    assert html(t"<p>{name}</p>") == "<p>&lt;b a=&quot;1&quot;&gt;&amp; </p>"
    assert html(t"{cells}{['<', Html('<br>')]}") == "<td>&lt;</td><td>&gt;</td>&lt;<br>"
    assert html(t"{1234:,} {'<'!r}") == "1,234 &#x27;&lt;&#x27;"


def test_html_joined_to_text_is_text_again():
    assert html(t"{Html('<br>') + '<'}") == "&lt;br&gt;&lt;"
