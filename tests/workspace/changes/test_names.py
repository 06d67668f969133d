import pytest

from supervision.workspace.changes.names import slug


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("Исправить итог корзины", "ispravit-itog-korziny"),
        ("修复购物车 total", "xiu-fu-gou-wu-che-total"),
        ("Größe ändern, don’t Ørsted", "grosse-andern-dont-orsted"),
        ("Cafe\u0301 🚀 ＡＰＩ", "cafe-api"),
        ("Διόρθωση", "diorthosi"),
        ("🚀", ""),
        ("Исправить итог корзины покупателя", "ispravit-itog-korziny"),
    ],
)
def test_words_in_any_script_give_a_name_that_says_them(words, name):
    assert slug(words, 30) == name
