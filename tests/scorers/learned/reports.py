"""Made-up reports, one in each language, with the edits that the tests make to them."""

from typing import NamedTuple


class Report(NamedTuple):
    title: str
    body: str
    rewrite: dict
    other: dict
    """Another story altogether."""
    tagged_title: str
    byline: str
    footer: str
    """One that no pattern knows."""
    new_title: str
    flash: dict
    development: dict
    edits: dict
    """Replacements, in title and body alike, that each bring news."""
    template: list
    """Replacements that make it another happening."""

    def whole(self):
        return {"title": self.title, "body": self.body}

    def edited(self, changes):
        title, body = self.title, self.body
        for old, new in changes:
            assert old in title + body
            title, body = title.replace(old, new), body.replace(old, new)
        return {"title": title, "body": body}


KOREAN = Report(
    title="통영 앞바다서 멸치잡이 어선 전복…선원 6명 구조",
    body="8일 오후 9시 40분쯤 경남 통영시 욕지도 남쪽 바다에서 29t급 멸치잡이 어선이 뒤집혔다. "
    "배에 타고 있던 선원 6명은 근처를 지나던 화물선에 구조돼 저체온증 치료를 받고 있다. "
    "통영해경은 경비함정 세 척을 보내 주변을 통제했으며 기름 유출은 확인됐다고 밝혔다. "
    "사고 당시 해역에는 초속 14m의 강풍이 불고 물결이 높게 일었다. "
    "해경은 그물을 끌어올리다 배가 기울었다는 선장 박도윤 씨의 말을 토대로 경위를 살피고 있다. "
    "선체는 금요일 예인될 예정이다.",
    rewrite={
        "title": "통영 욕지도 해상 어선 뒤집혀, 승선원 6명 모두 구조",
        "body": "경남 통영 욕지도 인근 해상에서 멸치잡이 어선이 전복됐지만 선원 6명이 모두 구조됐습니다. "
        "사고는 8일 오후 9시 40분께 일어났으며, 지나가던 화물선이 선원들을 건져 올렸습니다. "
        "선원들은 저체온증을 보여 치료 중입니다. 당시 초속 14m의 강풍이 불었고, "
        "통영해경은 그물을 올리던 중 29t급 배가 기울었다는 선장 진술을 바탕으로 사고 경위를 조사하고 있습니다.",
    },
    other={
        "title": "국립극장, 새해 첫 창극으로 흥보전 올린다",
        "body": "8일 국립극장에서 단원들이 창극을 연습하고 있다.",
    },
    tagged_title="[단독] 통영 앞바다서 멸치잡이 어선 전복…선원 6명 구조(종합2보) | 누리신문",
    byline="[통영=누리신문] 한서진 기자 = ",
    footer=" 누리신문은 지역의 목소리를 가장 가까이에서 듣겠습니다. "
    "아침마다 도착하는 편지로 하루를 시작해 보시기 바랍니다. "
    "여러분의 후원이 독립 언론을 지키는 힘이 됩니다. 지난 지면은 누리집 자료실에서 언제든 찾아보실 수 있습니다.",
    new_title="강풍 속 밤바다, 화물선이 살렸다",
    flash={"title": "[속보] 통영 앞바다서 어선 전복", "body": "통영 욕지도 남쪽 바다에서 어선이 뒤집혔다."},
    development={
        "title": "통영 전복 어선 선장 입건…풍랑특보에도 조업",
        "body": "통영해경은 욕지도 남쪽 바다에서 뒤집힌 멸치잡이 어선의 선장을 업무상 과실 혐의로 "
        "입건했다고 10일 밝혔다. 조사 결과 선장은 풍랑특보가 내려진 뒤에도 피항 지시를 따르지 않았다. "
        "앞서 8일 사고로 선원 6명이 화물선에 구조됐다.",
    },
    edits={
        "a figure in the title": [("6명", "9명")],
        "a figure deep in the body": [("14m", "21m")],
        "a figure in words": [("세 척", "다섯 척")],
        "a day of the week": [("금요일", "일요일")],
        "a negation": [("확인됐다고", "확인되지 않았다고")],
        "a toll in the title": [
            ("6명 구조", "6명 구조·1명 사망"),
            ("받고 있다. ", "받고 있다. 1명은 숨진 채 발견됐다. "),
        ],
        "a death in the body": [("받고 있다. ", "받고 있다. 기관장은 병원에서 끝내 숨졌다. ")],
        "an opposite": [
            ("구조돼 저체온증 치료를 받고 있다", "닿기 전 실종돼 수색이 이어지고 있다"),
            ("6명 구조", "6명 실종"),
        ],
    },
    template=[("통영", "여수"), ("경남", "전남"), ("욕지도", "거문도")],
)

CHINESE = Report(
    title="宁波一冷库发生氨气泄漏 6名工人送医",
    body="8日晚9时40分许，宁波市北仑区一家水产冷库发生氨气泄漏，6名工人因吸入气体被送往医院观察。"
    "消防部门出动三辆消防车到场稀释，周边140户居民被临时疏散。环保部门表示，附近河道水质受到影响。"
    "冷库负责人周立诚称，泄漏发生在更换阀门的过程中。应急管理部门已责令企业停产整顿，具体原因仍在调查。",
    rewrite={
        "title": "宁波北仑水产冷库氨气泄漏，6名工人入院观察",
        "body": "宁波北仑区一水产冷库8日晚9时40分左右出现氨气泄漏。"
        "6名吸入气体的工人已送医院观察，140户周边居民临时疏散，"
        "消防部门派出三辆消防车稀释处置。据冷库负责人介绍，事发时正在更换阀门。目前企业已被责令停产整顿，原因正在调查。",
    },
    other={"title": "敦煌壁画数字展在成都开幕", "body": "8日，观众在成都欣赏敦煌壁画数字展。"},
    tagged_title="【快讯】宁波一冷库发生氨气泄漏 6名工人送医_东湾新闻网",
    byline="东湾网宁波3月9日电（记者 林晓）",
    footer="东湾新闻始终与读者同行，记录城市的每一次心跳。每天清晨，我们把最值得读的故事送到您的手边。"
    "您的支持是我们坚持深度报道的最大动力，往期内容可在资料库随时查阅。",
    new_title="深夜刺鼻气体弥漫，140户居民疏散",
    flash={"title": "快讯：宁波一冷库氨气泄漏", "body": "宁波市北仑区一家冷库发生氨气泄漏。"},
    development={
        "title": "宁波冷库氨气泄漏事故负责人被刑拘",
        "body": "宁波警方10日通报，北仑区水产冷库氨气泄漏事故的负责人周立诚涉嫌重大责任事故罪被刑拘。"
        "经查，该冷库雇用无证人员作业，报警装置长期关闭。此前事故造成6名工人送医。",
    },
    edits={
        "a figure in the title": [("6名", "9名")],
        "a figure deep in the body": [("140户", "320户")],
        "a figure in words": [("三辆", "十二辆")],
        "a negation": [("水质受到", "水质未受到")],
        "a toll in the title": [("6名工人送医", "6名工人送医 1人死亡"), ("医院观察。", "医院观察，其中1人死亡。")],
        "a death in the body": [("医院观察。", "医院观察，值班员经抢救无效死亡。")],
    },
    template=[("宁波", "烟台"), ("北仑", "芝罘")],
)

ENGLISH = Report(
    title="Marlow ferry runs aground, 46 passengers rescued",
    body="A ferry ran aground off Marlow Point late on Thursday and its 46 passengers were rescued by lifeboat, the "
    "coastguard said. The vessel struck a sandbank in thick fog about 20 minutes after leaving harbour. Three "
    "tugs were sent to hold it in place overnight. The operator, Kestrel Lines, said the hull was leaking fuel. "
    "Harbour master Imogen Farrow said the channel would stay shut while divers inspect the propellers.",
    rewrite={
        "title": "Lifeboats take 46 off grounded ferry near Marlow",
        "body": "Lifeboat crews rescued 46 passengers from a ferry that hit a sandbank off Marlow Point on Thursday "
        "night, according to the coastguard. The Kestrel Lines vessel ran aground in thick fog some 20 minutes out "
        "of harbour and its hull was leaking fuel. Three tugs held it overnight, and the channel stays shut while "
        "divers inspect it, harbour master Imogen Farrow said.",
    },
    other={
        "title": "Library unveils restored medieval atlas",
        "body": "Visitors look at the atlas in the reading room.",
    },
    tagged_title="BREAKING: Marlow ferry runs aground, 46 passengers rescued - The Harbour Post",
    byline="MARLOW (Coast Wire) - ",
    footer=" The Harbour Post has been owned by its readers for generations. Our morning letter brings the best of our "
    "journalism to your breakfast table. Your support keeps independent local reporting alive for everyone.",
    new_title="Night of fog ends on a sandbank",
    flash={"title": "Ferry runs aground off Marlow", "body": "A ferry has run aground off Marlow Point."},
    development={
        "title": "Captain of grounded Marlow ferry arrested",
        "body": "Police arrested the captain of the Kestrel Lines ferry that ran aground off Marlow Point, saying on "
        "Saturday that its radar had been switched off. He is suspected of endangering the 46 passengers, who were "
        "rescued by lifeboat. The company has suspended him and promised refunds.",
    },
    edits={
        "a figure in the title": [("46", "64")],
        "a figure deep in the body": [("20 minutes", "50 minutes")],
        "a figure in words": [("Three", "Seven")],
        "a day of the week": [("Thursday", "Friday")],
        "a negation": [("was leaking", "was not leaking")],
        "a toll in the title": [("rescued by", "rescued, and two died, by"), ("aground, 46", "aground, two dead, 46")],
        "a death in the body": [("overnight. ", "overnight. A deckhand later died in hospital. ")],
        "a name": [("Kestrel", "Osprey")],
    },
    template=[("Marlow", "Tenby")],
)

REPORTS = {"ko": KOREAN, "zh": CHINESE, "en": ENGLISH}

GERMAN = {
    "title": "Güterzug entgleist bei Ostheim, Strecke bleibt gesperrt",
    "body": "Ein Güterzug ist am Dienstagabend bei Ostheim entgleist. Vier Wagen kippten um, der Lokführer blieb "
    "unverletzt. Die Strecke bleibt für mehrere Tage gesperrt, teilte die Bahn mit. Aus einem Kesselwagen lief "
    "Diesel aus, das Grundwasser ist nach Angaben der Behörden gefährdet. Reisende müssen auf Busse umsteigen.",
}
