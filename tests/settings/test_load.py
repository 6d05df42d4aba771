import pytest

from newsfold.errors import NewsfoldError
from newsfold.settings import Settings
from newsfold.settings.load import load_settings


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "newsfold.toml"


def test_flags_beat_variables_and_variables_beat_the_file(file, monkeypatch):
    file.write_text('name = "file"\nwindow = "1h"\ndrop = "copies"\nrelated_to_unique = false', encoding="utf-8-sig")
    monkeypatch.setenv("NEWSFOLD_NAME", "variable")
    monkeypatch.setenv("NEWSFOLD_WINDOW", "2h")
    settings = load_settings(name="flag")
    assert (settings.name, settings.window_seconds, settings.drop) == ("flag", 7200, "copies")
    assert (settings.topics.dead_letter, settings.related_to_unique) == ("flag.dead-letter", False)


def test_kafka_options_from_all_three_add_up(file, monkeypatch):
    file.write_text("[kafka_options]\nsecurity.protocol = 'SASL_SSL'\nlinger.ms = 5\nsocket.nagle.disable = true")
    monkeypatch.setenv("NEWSFOLD_KAFKA_OPTIONS", '{"sasl.password": "hunter2", "linger.ms": 7}')
    settings = load_settings(kafka_options={"sasl.username": "me"})
    assert settings.kafka_options == {
        "security.protocol": "SASL_SSL",
        "linger.ms": "7",
        "socket.nagle.disable": "true",
        "sasl.password": "hunter2",
        "sasl.username": "me",
    }
    assert "hunter2" not in repr(settings)


def test_an_unknown_variable_is_an_error_with_a_hint(monkeypatch):
    monkeypatch.setenv("NEWSFOLD_WINDOWS", "2h")
    with pytest.raises(NewsfoldError, match="Did you mean NEWSFOLD_WINDOW"):
        load_settings()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("windw = '2h'", "unknown setting windw"),
        ("window = 72", "such as 90m"),
        ("window = '99999999999999999d'", "from 1m to"),
        ("drop = 'all'", "'copies', 'reports' or 'stories'"),
        ("batch_size = 0", "from 1 to"),
        ("name = 'my news'", "cannot name a topic"),
        ("unique_topic = 'news.raw'", "a name of its own"),
        ("window = ", "newsfold.toml"),
    ],
)
def test_a_wrong_file_says_what_is_wrong(file, text, message):
    file.write_text(text)
    with pytest.raises(NewsfoldError, match=message):
        load_settings()


def test_a_malformed_secret_is_not_echoed(monkeypatch):
    monkeypatch.setenv("NEWSFOLD_KAFKA_OPTIONS", "sasl.password=hunter2")
    with pytest.raises(NewsfoldError, match="JSON") as refusal:
        load_settings()
    assert "hunter2" not in str(refusal.value)


def test_two_settings_share_no_table():
    Settings().field["body"] = "text"
    assert Settings().field == {}
