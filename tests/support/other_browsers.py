"""Firefox and WebKit as Debian packages them, which Playwright cannot drive but Selenium can."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from selenium import webdriver


def program(name):
    if not (path := shutil.which(name)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"Needs {name} on PATH.")
    return path


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.add_argument("-headless")
    options.set_preference("network.dns.forceResolve", "127.0.0.1")  # it calls nobody
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


@contextmanager
def webkit():
    driver, options = program("WebKitWebDriver"), webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-4.*/MiniBrowser")))
    options.add_argument("--automation")
    screen = [program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"]  # it has no headless mode
    with subprocess.Popen(screen, stdout=subprocess.PIPE, text=True) as display:
        try:
            env = os.environ | {"DISPLAY": f":{display.stdout.readline().strip()}"}
            with webdriver.WebKitGTK(options, webdriver.WebKitGTKService(driver, env=env)) as found:
                yield found
        finally:
            display.terminate()
