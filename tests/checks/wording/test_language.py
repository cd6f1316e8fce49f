import pytest

from toolhone.checks.wording.language import language


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Return the price of one item.", "en"),
        ("List boats", "en"),
        ("Use it before baking crème brûlée or bread.", "en"),
        (
            "Look up a station such as 北京南 by its name, and return the code of that station.",
            "en",
        ),
        ("按批次编号查询一批茶叶。", "zh"),
        ("透過 GitHub API 取得 pull request 的狀態。", "zh"),
        ("在庫の数を返します。", "other"),
        ("재고 수량을 반환합니다.", "other"),
        ("Возвращает цену товара.", "other"),
        ("Gibt den Preis eines Artikels zurück.", "other"),
        ("Devuelve el precio de un artículo.", "other"),
        ("Renvoie le prix d'un article.", "other"),
    ],
)
def test_english_and_chinese_are_told_from_other_languages(text, expected):
    assert language(text) == expected
