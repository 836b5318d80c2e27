"""The page in Firefox, through Mozilla's own client. Playwright cannot drive Debian's build."""

import shutil
import socket

import pytest
from marionette_driver import Wait
from marionette_driver.errors import NoSuchElementException, StaleElementException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")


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


@pytest.mark.skipif(not FIREFOX, reason="there is no Firefox on PATH")
def test_naming_dragging_keys_reloading_and_undoing(firefox, serve, pool, saved):
    def find(path):
        missing = (NoSuchElementException, StaleElementException)
        wait = Wait(firefox, 60, ignored_exceptions=missing)
        return wait.until(lambda _: firefox.find_element("xpath", path))

    def press(*keys):
        firefox.actions.sequence("key", "keyboard").send_keys(keys).perform()

    def word(text):
        return find(f"//*[@id='sentence']//*[@data-start][.='{text}']")

    firefox.navigate(serve(pool("Take 20 mg of omeprazole."), "dose").address)
    find("//*[@name='labeller']").send_keys("Ann", Keys.ENTER)
    word("Take")
    press(*[Keys.DOWN, Keys.DELETE] * 6)
    mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    mouse.pointer_move(0, 0, origin=word("20")).pointer_down()
    mouse.pointer_move(0, 0, origin=word("mg")).pointer_up().perform()
    word("omeprazole").click()
    press("1")
    firefox.refresh()
    find("//*[@id='sentence']/mark[2]")
    press("u", Keys.ENTER)
    find("//*[@id='counts'][starts-with(., '1 labelled')]")
    assert saved() == [[("20 mg", "dose")]]
