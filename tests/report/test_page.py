"""The page in a real browser, from disk."""

import shlex
import shutil
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from playwright.sync_api import sync_playwright
from support.cases import SET1

import hawkes_study as hs
from hawkes_study.cli import main

CHROMIUM = shutil.which("chromium")

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    """Opens a file. The page must raise no error, and load nothing but itself."""
    page, complaints, requests = browser.new_page(), [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("request", lambda request: requests.append(request.url))

    def go(file):
        page.goto(file.as_uri())
        assert requests == [file.as_uri()]
        return page

    yield go
    page.close()
    assert not complaints


def unfolded(page, caption):
    details = page.locator("details", has=page.get_by_text(caption, exact=True))
    details.evaluate("details => details.open = true")
    return details


def column(table, heading):
    place = table.locator("thead th").all_text_contents().index(heading) + 1
    return table.locator(f"tbody tr:visible > :nth-child({place})").all_text_contents()


def linked_files(page):
    addresses = page.locator("main a").evaluate_all("links => links.map(link => link.href)")
    return {Path(url2pathname(urlsplit(address).path)) for address in addresses}


def test_the_first_screen_has_the_design_the_answer_and_the_figure(visit, small_study):
    page = visit(small_study / "report.html")
    assert "12 paths of the bid-ask model in each of 2 scenarios" in page.inner_text(
        ".introduction"
    )
    assert "Recommended: profile" in page.inner_text("#answer .findings")
    assert page.locator("#answer img").bounding_box()["y"] < 500
    terms = page.locator("#answer dt").all_text_contents()
    assert {"paper start", "profile", "scenario", "success", "±, MCSE"} <= set(terms)
    titles = page.locator("nav a").all_text_contents()
    assert titles[1:] == page.locator("h2").all_text_contents()
    assert not {"Sample size", "Fitted models", "Tests"} & set(titles)
    page.click("nav >> text=Design")
    assert page.locator("#design h2").bounding_box()["y"] == pytest.approx(0, abs=50)


def test_a_column_sorts_as_numbers_both_ways(visit, small_study):
    table = unfolded(visit(small_study / "report.html"), "Each cell and parameter")
    before = column(table, "Bias")
    for is_reversed in (False, True):
        table.get_by_role("button", name="Bias", exact=False).first.click()
        after = column(table, "Bias")
        numbers = [float(entry.split()[0]) for entry in after]
        assert numbers == sorted(numbers, reverse=is_reversed)
        assert sorted(after) == sorted(before) != before
    assert min(numbers) < 0 < 10 < max(numbers)


def test_rows_filter_by_menu_and_by_typed_name(visit, small_study):
    table = unfolded(visit(small_study / "report.html"), "Each cell and parameter")
    table.get_by_label("estimator").select_option("BFGS")
    assert column(table, "estimator") == ["BFGS"] * 40
    table.get_by_label("Filter rows").fill("alpha_s1 500")
    assert column(table, "parameter") == ["αs1"] * 2
    assert table.locator("output").text_content() == "2 of 60 rows"


def test_links_lead_to_the_files_that_were_written(visit, results, tmp_path):
    for name in ("table.tex", "convergence.pdf", "convergence.png", "strategies.csv"):
        (tmp_path / name).write_text("mine")
    hs.write_report(results, tmp_path)
    page = visit(tmp_path / "report.html")
    ours = {file for file in tmp_path.glob("[!.]*") if file.read_bytes() != b"mine"}
    assert linked_files(page) == ours - {tmp_path / "report.html"}
    assert page.locator("#answer img").evaluate("image => image.naturalWidth") == 1400
    page.click("#answer >> text=PNG")
    page.wait_for_url((tmp_path / "convergence.new.png").as_uri())


def test_the_pages_commands_work_in_its_folder(visit, small_study, tmp_path, monkeypatch, capsys):
    shutil.copytree(small_study, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    lines = visit(tmp_path / "report.html").locator("#repeat-it .command").all_text_contents()
    again, table, export = (shlex.split(line)[1:] for line in lines)
    assert main([*again, "--dry-run"]) == main(table) == main(export) == 0
    assert "8 cells x 12 replications, into again" in capsys.readouterr().err
    assert (tmp_path / "my.tex").exists()


def test_a_calibration_has_a_page_too(visit, tmp_path):
    quotes = hs.BidAskHawkes().simulate(SET1, 1500, seed=0).to_quotes().assign(symbol="<B>A&B")
    calibration = hs.calibrate(quotes, tmp_path, window="all", residual_draws=0)
    page = visit(tmp_path / "report.html")
    beta, error = calibration.estimates.loc[0, ["beta", "se_beta"]]
    assert page.inner_text("h1") == "Calibration: <B>A&B"
    assert f"decays at β = {beta:.1f} ± {error:.1f} a second" in page.inner_text("#answer")
    gaps = calibration.comparison.set_index("model")["delta_aic"]
    assert gaps[gaps < 2].index.tolist() == ["bid_ask", "absolute"]
    assert "the bid-ask and absolute models tie" in page.inner_text("#answer")
    assert linked_files(page) == set(tmp_path.glob("[!.]*")) - {
        tmp_path / "report.html",
        tmp_path / "summary.txt",
    }
    assert "\n\n\n" not in calibration.summary(tmp_path)
