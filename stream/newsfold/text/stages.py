"""Turns that a story takes, under all their usual words. One that the earlier article never mentions is news."""

import re

from newsfold.text.language import Language
from newsfold.text.passage import LEAD

_WORDS = {  # Korean, Chinese, English. An underscore is a space.
    "death": ("사망 숨진 숨져 숨졌 숨지 별세", "死亡 遇难 身亡 去世 丧生 逝世", "dead died dies death kill fatal"),
    "injury": ("부상 중상 경상 다쳐 다쳤 다친 다치", "受伤 重伤 轻伤 伤者", "injur wound hurt"),
    "found": ("발견 구조 구출", "找到 获救 救出", "found rescue recovered"),
    "arrest": (
        "체포 검거 붙잡 입건",
        "被捕 抓获 逮捕 刑拘 落网 被控制 警方控制 拘留",
        "arrest custody detain",
    ),
    "remand": ("구속", "批捕", "remand jailed"),
    "charge": ("기소 송치 고발 고소", "起诉 公诉 指控", "indict charged charges sues sued lawsuit"),
    "ruling": ("선고 판결", "宣判 判处 判决", "sentenc convict acquit verdict"),
    "appeal": ("항소 상고", "上诉", "appeal"),
    "resignation": ("사퇴 사임 사의 사표 경질 해임", "辞职 免职 辞去", "resign quit fired fires ousted stepped"),
    "apology": ("사과 사죄 송구 죄송", "道歉 致歉", "apolog sorry"),
    "refusal": ("기각 부결 거부 부인 결렬", "驳回 否决 拒绝 否认", "reject refus denie deny dismiss veto"),
    "approval": ("발부 가결 통과 승인 타결", "批准 获批 达成", "approv accept agree"),
    "halt": (
        "취소 철회 중단 보류 무산",
        "取消 撤销 暂停 推迟",
        "cancel withdr suspend postpon halt terminat called_off calls_off scrap avert",
    ),
    "release": ("석방 퇴원 출소", "获释 出院 出狱", "freed discharged released_from released_on"),
    "restart": ("재개 해제 복구 풀려 풀렸", "恢复 解除 重启", "resum reopen restor lift"),
    "end": ("폐막 종료 완료", "闭幕 收官 结束 落幕", "complet"),
    "disaster": ("붕괴 무너 대피 파산 부도", "坍塌 倒塌 疏散 破产", "collaps evacuat bankrupt insolven"),
    "rise": ("상승 인상 증가 급등 상향 오른 올라 올랐", "上涨 上调 增长 上升", "rise rose rais increas higher gain"),
    "fall": ("하락 인하 감소 급락 하향 내린 내려 내렸", "下跌 下调 下降 减少", "fall fell cut drop lower declin"),
}
_BITS = {name: 1 << bit for bit, name in enumerate(_WORDS)}
DEATH, INJURY, RISE, FALL = (_BITS[name] for name in ("death", "injury", "rise", "fall"))
GRAVE = sum(
    _BITS[name] for name in ("death", "injury", "arrest", "remand", "charge", "ruling", "resignation", "disaster")
)
_ENGLISH_DIRECTIONS = {"up": RISE, "down": FALL}


def _finder(column: int, before: str) -> tuple[re.Pattern[str], dict[str, int]]:
    bits = {
        word.replace("_", " "): 1 << bit for bit, words in enumerate(_WORDS.values()) for word in words[column].split()
    }
    return re.compile(f"{before}({'|'.join(sorted(bits))})"), bits


_FINDERS = {"ko": _finder(0, ""), "zh": _finder(1, ""), "en": _finder(2, "[ -]"), "other": _finder(2, "[ -]")}
_DEATHS = {language: [word for word in bits if bits[word] == DEATH] for language, (_, bits) in _FINDERS.items()}


def stages_in(text: str, language: Language) -> int:
    """One bit for each turn."""
    pattern, bits = _FINDERS[language]
    return sum({bits[word] for word in pattern.findall(text if language in ("ko", "zh") else f" {text.lower()}")})


def title_stages(title: str, language: Language) -> int:
    """In a headline, though not in a body, "up" and "down" mostly tell a direction."""
    return stages_in(title, language) | sum({_ENGLISH_DIRECTIONS.get(word, 0) for word in title.lower().split()})


def end_stages(body: str, language: Language) -> int:
    """Those of its last words, where an update is often added."""
    return stages_in(body[-LEAD[language] :], language)


def body_stages(body: str, language: Language) -> int:
    """Those of the opening, and a death anywhere."""
    opening = 3 * LEAD[language]
    rest = body[opening - 10 :]
    return stages_in(body[:opening], language) | DEATH * any(word in rest for word in _DEATHS[language])
