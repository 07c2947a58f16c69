"""What is done with a hunt's folder: retest, merge and report."""

import shutil
import sqlite3
import subprocess
import unittest
from html.parser import HTMLParser
from xml.etree import ElementTree

from hunt_support import HuntTest, faulty
from support import SHADERS

HOSTILE = "</pre><script>document.title='owned'</script><img src=x> ]]> ``` $(touch hacked)"


class CampaignTest(HuntTest):
    def compiler(self, name, *opcodes, message="cannot"):
        """It refuses modules that have one of the opcodes."""
        self.write("message", message)
        lines = [f'spirv-dis "$2" | grep -q {op} && '
                 f'echo "error: {op}: $(cat {self.folder}/message)" && exit 1' for op in opcodes]
        return "spirv-opt=" + self.write_script(name, "\n".join([*lines, 'cp "$2" "$4"']))

    def hunt(self, target, *options, out="found"):
        self.run_command("hunt", "in.spv", "--target", target, "--opt-flags=-O", "--out", out,
                         "--seed", 1, *options)


class Retest(CampaignTest):
    def test_verdicts_bisection_and_the_gate(self):
        old = self.compiler("old", "OpCopyObject", "OpConstantNull")
        half, new = self.compiler("half", "OpCopyObject"), self.compiler("new")
        broken = "spirv-opt=" + self.write_script("broken", "kill -ABRT $$")
        self.hunt(old, "--count", 20)
        null, copy = (f"found/{finding['dir']}" for finding in self.report()["findings"])

        self.assertIn("2 there, 0 fixed", self.run_command("retest", "found").stdout)
        self.assertRegex(self.run_command("retest", "found", "--target", half).stdout,
                         r"(?s)^fixed: .*OpConstantNull.*still there: .*OpCopyObject")
        for folder, target, status in (("found", half, 1), ("found", new, 0), (null, half, 0),
                                       (copy, half, 1), (copy, broken, 125),
                                       (copy, "spirv-opt=./unbuilt", 125), (copy, "vulkan", 125)):
            self.run_command("retest", folder, "--bisect", "--target", target, status=status)

        def gate(target, status):
            self.run_command("retest", "found", "--target", target, "--junit", "r.xml",
                             status=status)
            suite = ElementTree.parse(self.folder / "r.xml").find("testsuite")
            self.assertEqual(suite.get("tests"), "2")
            return [failure.get("message") for failure in suite.iter("failure")]

        self.assertEqual(gate(old, 0), [])
        self.assertEqual(gate(half, 1), ["fixed"])
        self.run_command("retest", "found", "--target", half, "--record")
        self.assertEqual(gate(half, 0), [])
        self.assertEqual(gate(old, 1), ["back again"])

    def test_a_build_that_crashes_on_everything_is_skipped(self):
        self.run_command("hunt", "in.spv", "--target", faulty("crash-copy"), "--out", "found",
                         "--seed", 1, "--count", 4)
        self.run_command("retest", "found", "--bisect", status=1)
        self.run_command("retest", "found", "--bisect", "--program",
                         self.write_script("broken", "kill -SEGV $$"), status=125)

    def test_an_emptied_store_does_not_pass_the_gate(self):
        (self.folder / "found").mkdir()
        self.write("found/campaign.sqlite", "")
        self.assert_refused(["retest", "found", "--gate"], "campaign.sqlite: it is empty")

    def test_a_wrong_result(self):
        self.run_command("triage", SHADERS / "bouncing_particles.spv", "--out", "found",
                         "--target", faulty("wrong-negation"))
        self.run_command("retest", "found", "--bisect", status=1)
        self.run_command("retest", "found", "--bisect", "--target", faulty("none"))
        self.run_command("retest", "found", "--bisect", "--target", "cmd=true {in}", status=125)


class Merge(CampaignTest):
    def files(self, folder):
        return {path.relative_to(self.folder / folder): path.read_bytes()
                for path in self.folder.glob(f"{folder}/findings/*/*")}

    def test_shards_make_up_the_whole_in_any_order_and_twice_over(self):
        target = self.compiler("c", "OpCopyObject", "OpConstantNull")
        self.hunt(target, "--count", 21, out="whole")
        for shard in (1, 2, 3):
            self.hunt(target, "--count", 21, "--shard", f"{shard}/3", out="together")
            self.hunt(target, "--count", 21, "--shard", f"{shard}/3", out=f"s{shard}")
        self.run_command("merge", "s1", "s2", "s3", "--out", "a")
        self.run_command("merge", "s3", "s2", "--out", "b")
        self.run_command("merge", "s1", "b", "a", "s3", "s1", "--out", "b")
        self.assertEqual(len(self.report("whole")["findings"]), 2)
        self.assertEqual(self.report("together"), self.report("whole"))
        self.assertEqual(self.report("a"), self.report("whole"))
        self.assertEqual(self.report("b"), self.report("whole"))
        self.assertEqual(self.files("a"), self.files("b"))
        self.assertIn("2 there", self.run_command("retest", "b").stdout)
        self.run_command("retest", "a", "--target", self.compiler("mended"), "--record")
        self.run_command("merge", "a", "b", "--out", "ab")
        self.run_command("merge", "b", "a", "--out", "ba")
        self.assertEqual([self.files("ab"), self.files("ba")], [self.files("a")] * 2)
        self.assert_refused(["merge", "s1", "tmp", "--out", "c"], "tmp: not the folder of a hunt")

    def write_schema_1(self, folder):
        (self.folder / "old/findings/spirv-opt-crash-1").mkdir(parents=True)
        self.write("old/findings/spirv-opt-crash-1/summary.txt", "")
        self.write_script("old/findings/spirv-opt-crash-1/repro.sh", '[ -z "$SPVMORPH_COMPILER" ]')
        database = sqlite3.connect(self.folder / "old/campaign.sqlite")
        database.executescript(f"""
            CREATE TABLE campaign (variants INTEGER NOT NULL); INSERT INTO campaign VALUES (90);
            CREATE TABLE findings (target, kind, signature, count, dir, entries,
                                   added_instructions, fully_shrunk);
            INSERT INTO findings VALUES ('spirv-opt', 'crash', 'signal 11', 4, '{folder}', 2, 3, 1);
            PRAGMA user_version = 1;""")
        database.close()

    def test_a_folder_of_schema_1_opens_whole(self):
        self.write_schema_1("findings/spirv-opt-crash-1")
        report = {"variants": 90, "findings": [
            {"target": "spirv-opt", "kind": "crash", "signature": "signal 11", "count": 4,
             "dir": "findings/spirv-opt-crash-1"}]}
        self.assertEqual(self.report("old"), report)
        self.run_command("merge", "old", "old", "--out", "new")
        self.assertEqual(self.report("new"), report)
        self.run_command("retest", "new", "--bisect", status=1)
        self.run_command("retest", "new", "--bisect", "--target", "spirv-opt")
        self.hunt(self.compiler("c"), "--count", 1, out="old")
        self.assertEqual(self.report("old"), {**report, "variants": 91})

    def test_a_finding_cannot_lie_outside_its_campaign(self):
        self.write_schema_1("../tmp")
        self.assertIn("damaged", self.run_command("merge", "old", "--out", "new", status=1).stderr)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


class Report(CampaignTest):
    def setUp(self):
        super().setUp()
        self.hunt(self.compiler("<b>c", "OpCopyObject", message=HOSTILE), "--count", 6)

    def assert_all_is_text(self, html):
        page = Page(html)
        self.assertEqual(page.tags & {"script", "img", "link"}, set())
        self.assertTrue({"ins", "table"} <= page.tags)
        self.assertEqual({link[0] for link in page.links}, {"#"})
        for text in ("spvmorph report", "1 finding in 6 variants", HOSTILE, "<b>c", "OpFunction"):
            self.assertIn(text, page.text)

    def test_what_a_compiler_says_stays_text(self):
        self.run_command("report", "found", "--html", "page.html")
        self.assert_all_is_text(self.read("page.html").decode())
        (finding,) = self.report()["findings"]
        self.assertEqual(self.repro(finding), 0)
        self.assertEqual(list(self.folder.rglob("hacked")), [])
        self.run_command("retest", "found", "--junit", "r.xml")
        self.assertIn(HOSTILE, ElementTree.parse(self.folder / "r.xml").findtext(".//system-out"))
        for line in self.read(f"found/{finding['dir']}/issue.md").decode().splitlines():
            self.assertTrue("<script>" not in line or line.startswith("    "), line)

    @unittest.skipUnless(shutil.which("chromium"), "needs Chromium")
    def test_in_a_browser(self):
        browser = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--dump-dom",
                   "--disable-background-networking", f"--user-data-dir={self.folder}/profile"]
        shown = subprocess.run([*browser, (self.folder / "found/report.html").as_uri()],
                               capture_output=True, text=True, check=True)
        self.assert_all_is_text(shown.stdout)
