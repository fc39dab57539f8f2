"""Headless Chromium and Firefox as the system installed them, with no way out to a network."""

import os

import pytest
from selenium import webdriver

from tests.support.scratch import clean_environment, require

CHROMIUM_FLAGS = [
    "--headless",
    "--no-sandbox",  # It cannot start one as root, as in a CI container.
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.update.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "toolkit.telemetry.enabled": False,
}
# Selenium is given each driver's path. Were it not, these keep it from downloading one.
os.environ |= {"SE_OFFLINE": "true", "SE_AVOID_STATS": "true", "SE_AVOID_BROWSER_DOWNLOAD": "true"}


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = require("chromium"), True
    for flag in CHROMIUM_FLAGS:
        options.add_argument(flag)
    service = webdriver.ChromeService(require("chromedriver"), env=clean_environment())
    return webdriver.Chrome(options, service)


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = require("firefox-esr"), True
    options.add_argument("--headless")
    for name, value in FIREFOX_PREFERENCES.items():
        options.set_preference(name, value)
    service = webdriver.FirefoxService(require("geckodriver"), env=clean_environment())
    return webdriver.Firefox(options, service)


@pytest.fixture(scope="module", params=[chromium, firefox])
def browser(request):
    with request.param() as driver:
        yield driver
