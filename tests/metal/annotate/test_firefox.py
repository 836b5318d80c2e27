"""The page in Firefox, through Mozilla's own client. Playwright cannot drive Debian's build."""

import shutil
import socket

import pytest
from marionette_driver import Wait
from marionette_driver.errors import NoSuchElementException, StaleElementException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = pytest.mark.skipif(not FIREFOX, reason="there is no Firefox on PATH")


@pytest.fixture
def firefox(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = str(tmp_path / "firefox.log")
    own = Marionette(bin=FIREFOX, port=port, headless=True, gecko_log=log, workspace=str(tmp_path))
    own.start_session()
    yield own
    profile = own.instance.profile
    own.cleanup()
    profile.cleanup()


class Tab:
    def __init__(self, firefox):
        self.firefox = firefox

    def find(self, path):
        missing = (NoSuchElementException, StaleElementException)
        wait = Wait(self.firefox, 60, ignored_exceptions=missing)
        return wait.until(lambda _: self.firefox.find_element("xpath", path))

    def sees(self, id, text):
        return self.find(f"//*[@id='{id}'][contains(., '{text}')]")

    def press(self, *keys):
        self.firefox.actions.sequence("key", "keyboard").send_keys(keys).perform()

    def word(self, text):
        return self.find(f"//*[@id='sentence']//*[@data-start][.='{text}']")

    def drag(self, start, end, pointer="mouse"):
        """Over a sentence whose draft it clears first."""
        self.word(start)
        self.press(*[Keys.DOWN, Keys.DELETE] * 6)
        own = self.firefox.actions.sequence("pointer", pointer, {"pointerType": pointer})
        own.pointer_move(0, 0, origin=self.word(start)).pointer_down()
        own.pointer_move(0, 0, origin=self.word(end)).pointer_up().perform()


def test_naming_dragging_keys_reloading_and_undoing(firefox, serve, pool, saved):
    tab = Tab(firefox)
    firefox.navigate(serve(pool("Take 20 mg of omeprazole."), "dose").address)
    tab.find("//*[@name='labeller']").send_keys("Ann", Keys.ENTER)
    tab.drag("20", "mg")
    tab.word("omeprazole").click()
    tab.press("1")
    firefox.refresh()
    tab.find("//*[@id='sentence']/mark[2]")
    tab.press("u", Keys.ENTER)
    tab.find("//*[@id='counts'][starts-with(., '1 labelled')]")
    assert saved() == [[("20 mg", "dose")]]


def test_two_people_touch_a_failed_save_and_a_failed_import(firefox, serve, pool, saved, tmp_path):
    server, tab, windows = (
        serve(pool("Take 20 mg now.", "Use 20 mg later."), "dose"),
        Tab(firefox),
        [],
    )
    # Each host name has its own storage, and so its own person.
    for name, host in (("Ann", "127.0.0.1"), ("Bo", "localhost")):
        windows.append(firefox.open("window")["handle"])
        firefox.switch_to_window(windows[-1])
        firefox.navigate(f"http://{host}:{server.port}/")
        tab.find("//*[@name='labeller']").send_keys(name, Keys.ENTER)
        tab.drag("20", "mg", "touch")
    tab.press(Keys.ENTER)
    tab.sees("counts", "1 labelled")
    firefox.switch_to_window(windows[0])
    server.kill()
    tab.press(Keys.ENTER)
    tab.sees("problem", "Not saved")
    server.start()
    tab.find("//*[@id='retry']").click()
    tab.sees("counts", "2 labelled")
    assert saved() == [[("20 mg", "dose")]] * 2

    (bad := tmp_path / "bad.jsonl").write_text('{"text": "a", "spans": []}\n{"text": "b", "sp')
    tab.press("x")
    tab.find("//*[@id='import']").send_keys(str(bad))
    tab.sees("file-news", "bad.jsonl, line 2: not valid JSON")
