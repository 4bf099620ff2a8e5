"""Each case is a checkout. `<- check`, `<- silent`, `<- helper` and `<- manual_log` mark all that is to be found."""

import pytest

from tests.reviewing import sample_repo
from truelift.reviewing.code import Checkouts, scan
from truelift.reviewing.records import Flag

FLAG = Flag(name="fast_pay", layer="till", parameters=["steps"])
CASES = {
    "every SDK": {
        "a.js": "client.checkGate('fast_pay') // <- check\nuseGateValue(`fast_pay`) // <- check",
        "b.ts": "await statsig?.getExperimentSync<Pay>(user, 'fast_pay') // <- check",
        "c.py": 'Statsig.shared().get_feature_gate(StatsigUser("1", custom={}), name="fast_pay") # <- check',
        "d.go": 'statsig.CheckGateWithOptions(user, "fast_pay", &statsig.Options{}) // <- check',
        "e.swift": 'Statsig.checkGate("fast_pay", user) // <- check',
        "f.kt": 'statsig.getExperiment(user, "fast_pay") // <- check',
        "g.dart": "Statsig.checkGate('fast_pay'); // <- check",
        "h.java": 'Statsig.getExperimentAsync(user, "fast_pay").get(); // <- check',
        "i.vue": "<template><!-- checkGate('fast_pay') --></template>\n<script>useGate('fast_pay') // <- check",
        "j.html.erb": "<p>Don't check_gate(user, 'fast_pay')</p>\n<% if Statsig.check_gate(u, 'fast_pay') %> <- check",
    },
    "Ruby without parentheses": {
        "a.rb": """
            if Statsig.check_gate user, "fast_pay" # <- check
            return unless Statsig.check_gate StatsigUser.new({ id: 1, b: 2 }), :fast_pay # <- check
            x = @statsig.get_experiment user, # <- check
                                        'fast_pay'
            puts "fast_pay"
            Statsig.check_gate user, "other"
            log "fast_pay"
            render :pay if Statsig.check_gate user, Flags::PAY # <- check
        """,
        "flags.rb": 'module Flags\n  PAY = "fast_pay".freeze\nend',
    },
    "comments, texts and other names": {
        "a.py": '''
            """Call get_experiment(user, "fast_pay")."""
            get_experiment(user, "fast_pay_v2")
            get_experiment(user, "old_fast_pay")
            help = "get_experiment(user, 'fast_pay')"
            url = "http://x#y"; get_experiment(user, "fast_pay")  # <- check
        ''',
        "a.ts": """
            /* checkGate("fast_pay")
               checkGate("fast_pay") */
            const url = "https://x"; checkGate("fast_pay") // <- check
            s.replace(/["`]/g, "");
            checkGate({custom: {a: "fast_pay"}}, "other");
            const c = `a ${checkGate("fast_pay") ? 1 : 2}`; // <- check
        """,
        "a.rb": "=begin\ncheck_gate(u, 'fast_pay')\n=end\nx = <<~DOC\n  check_gate(u, 'fast_pay')\nDOC",
    },
    "constants of one name": {
        "pay/names.py": 'EXPERIMENT = "fast_pay"',
        "search/keys.py": 'EXPERIMENT = "other"',
        "a.py": "from pay.names import EXPERIMENT\nget_experiment(user, EXPERIMENT) # <- check",
        "b.py": "from search.keys import EXPERIMENT\nget_experiment(user, EXPERIMENT)",
        "pay/c.py": 'EXPERIMENT = "third"\nget_experiment(user, EXPERIMENT)',
        "pay/d.py": "from search.keys import EXPERIMENT\nget_experiment(user, EXPERIMENT)",
        "e.py": "from pay import names\nget_experiment(user, names.EXPERIMENT) # <- check",
    },
    "members of one name": {
        "keys.ts": """
            export enum Experiments { Pay = "fast_pay" }
            export const Gates = {
              Pay: "pay_gate",
            } as const;
        """,
        "a.ts": "getExperiment(Experiments.Pay) // <- check\ncheckGate(Gates.Pay)\ncheckGate(Events.Pay)",
    },
    "local variables": {
        "a.py": """
            def one(user):
                name = "fast_pay"
                get_experiment(user, name)  # <- check

            def two(user, name):
                get_experiment(user, name)

            def three(user):
                track(experiment="fast_pay")
                get_experiment(user, experiment)
        """
    },
    "renamed on the way": {
        "keys.ts": "export const FAST_PAY: string =\n  'fast_pay';",
        "more.ts": "import { FAST_PAY } from './keys';\nexport const CURRENT = FAST_PAY;",
        "a.ts": "import { CURRENT as NOW } from './more';\nimport { useExperiment as useExp } from 'x';\n"
        "useExp(NOW) // <- check",
    },
    "tables": {
        "keys.py": 'EXPERIMENTS = {\n    "quick": "fast_pay",\n    "slow": "other",\n}',
        "a.py": 'get_experiment(u, EXPERIMENTS["quick"]) # <- check\nget_experiment(u, EXPERIMENTS["slow"])',
        "keys.js": "export const QUICK = {\n  name: 'fast_pay',\n};\nexport const SLOW = {\n  name: 'other',\n};",
        "a.js": "getExperiment(QUICK.name) // <- check\ngetExperiment(SLOW.name)",
        "keys.rb": 'KEYS = { quick: "fast_pay", slow: "other" }.freeze',
        "a.rb": "Statsig.check_gate(u, KEYS[:quick]) # <- check\nStatsig.check_gate(u, KEYS[:slow])",
    },
    "maps from an enum": {
        "flags.ts": """
            export enum Trial { Quick, Slow }
            export const NAMES = new Map<Trial, string>([
              [Trial.Quick, 'fast_pay'],
              [Trial.Slow, 'other'],
            ]);
            export const KEYS = {
              [Key.Rapid]: 'fast_pay',
            };
            export function useTrial(trial: Trial): boolean {
              const name = NAMES.get(trial);
              return useGateValue(name);
            }
        """,
        "till/a.ts": "useTrial(Trial.Quick) // <- check\nuseTrial(Trial.Slow)\ncheckGate(KEYS[Key.Rapid]) // <- check",
        "Keys.kt": 'val names = mapOf(\n    Trial.QUICK to "fast_pay",\n)',
        "till/A.kt": "Statsig.checkGate(names[Trial.QUICK]) // <- check",
    },
    "values that are implied": {
        "keys.py": 'class Trial(StrEnum):\n    FAST_PAY = auto()\nclass Event(StrEnum):\n    FAST_PAY = "paid"',
        "a.py": """
            check_gate(user, Trial.FAST_PAY)  # <- check
            check_gate(user, Event.FAST_PAY)
            print(f"{check_gate(user, 'fast_pay')}")  # <- check
            def pay(user, name="fast_pay"):
                check_gate(user, name)  # <- check
        """,
        "a.go": 'var Quick = Flag{Name: "fast_pay"}\nvar on = CheckGate(user, Quick.Name) // <- check',
    },
    "Swift": {
        "Keys.swift": """
            enum Trial: String {
                case quick = "fast_pay"
                case slow = "other"

                var isOn: Bool {
                    Statsig.checkGate(rawValue)
                }
            }
            enum Key {
                case rapid
                var name: String {
                    switch self {
                    case .rapid: return "fast_pay"
                    }
                }
            }
            final class Lab {
                static let shared = Lab()
                func variant(for key: Key) -> String {
                    return Statsig.getExperiment(key.name).getValue(forKey: "v", defaultValue: "")
                }
            }
            enum Bare: String { case fast_pay }
        """,
        "Till/View.swift": """
            if Trial.quick.isOn {} // <- check
            if Trial.slow.isOn {}
            let v = Lab.shared.variant(for: .rapid) // <- check
            Statsig.checkGate(Bare.fast_pay.rawValue) // <- check
        """,
    },
    "Kotlin and Java": {
        "Keys.kt": """
            sealed class Trial(val key: String) {
                object Quick : Trial("fast_pay")
            }
            class Names {
                companion object {
                    const val SPEEDY = "fast_pay"
                }
            }
        """,
        "lab/Lab.java": """
            public class StatsigLab implements Lab
            {
                @Override
                public boolean isEnabled(User user, String name)
                {
                    return client.checkGate(user, name);
                }
            }
        """,
        "till/Till.kt": """
            Statsig.getExperiment(Trial.Quick.key) // <- check
            lab.isEnabled(user, Names.SPEEDY) // <- check
        """,
    },
    "Go and Dart": {
        "keys/keys.go": 'package keys\n\nconst (\n\tQuick Name = "fast_pay"\n)',
        "lab/lab.go": """
            func (c *Client) Variant(ctx context.Context, id string, name keys.Name) string {
            \treturn statsig.GetExperiment(statsig.User{UserID: id}, string(name)).GroupName
            }
        """,
        "till/till.go": "v := s.lab.Variant(ctx, id, keys.Quick) // <- check",
        "lab.dart": """
            class Lab {
              static const String quick = 'fast_pay';
              static bool isOn(String name) => Statsig.checkGate(name);
            }
        """,
        "till/page.dart": "final on = Lab.isOn(Lab.quick); // <- check",
    },
    "wrappers of wrappers": {
        "lab.ts": """
            export const readVariant = async (
              name: string,
            ): Promise<string> => {
              return client.getExperiment(name).get("variant", "");
            };
            export function useVariant({ name }: Props) {
              return readVariant(name);
            }
            export function Trial({
              name,
            }: Props) {
              return useVariant({ name });
            }
            export function report(label: string) {
              send(label, client.getExperiment("other"));
            }
        """,
        "a.tsx": """
            useVariant({ name: "fast_pay" }); // <- check
            report("fast_pay");
            const view = <Trial name="fast_pay" />; // <- check
        """,
        "lab.rb": "module Lab\n  def self.on?(name, user)\n    Statsig.check_gate user, name.to_s\n  end\nend",
        "a.rb": "pay if Lab.on? :fast_pay, user # <- check",
    },
    "an object for each experiment": {
        "lab.py": """
            class Experiment:
                def variant(self, user):
                    return statsig.get_experiment(user, self.name)

            QUICK = Experiment("fast_pay")
        """,
        "a.py": "from lab import QUICK\nQUICK.variant(user) # <- check",
    },
    "a helper and its callers": {
        "hooks.ts": "export function useFastPay() {\n  return useExperiment('fast_pay'); // <- helper\n}",
        "signup/a.ts": "import {\n  useFastPay,\n} from '../hooks';\nconst on = useFastPay(); // <- check",
        "experiments.py": 'def quick(user):\n    return check_gate(user, "fast_pay")  # <- helper',
        "a.py": "import experiments\nexperiments.quick(user) # <- check\nother.slow(user)",
        "cart/b.py": 'def get_variant(user):\n    return check_gate(user, "fast_pay")  # <- check',
        "features/cart/view.ts": "function draw() {\n  return checkGate('fast_pay'); // <- check\n}",
    },
    "a default, a key that is looked up, and types on one line": {
        "a.py": 'EXP = os.getenv("EXP", "fast_pay")\nstatsig.get_experiment(u, EXP)  # <- check',
        "b.js": 'const NAME = process.env.NAME || "fast_pay";\nclient.getExperiment(NAME); // <- check',
        "c.py": 'ALL = {"quick": "fast_pay"}\ncheck_gate(u, ALL.get("quick"))  # <- check\ncheck_gate(u, ALL.get("b"))',
        "K.swift": 'enum Keys { enum Growth { static let quick = "fast_pay" } }',
        "V.swift": "Statsig.getExperiment(Keys.Growth.quick) // <- check",
    },
    "no exposure": {
        "a.swift": 'Statsig.getExperimentWithExposureLoggingDisabled("fast_pay") // <- silent',
        "a.ts": """
            client.getExperiment("fast_pay", { // <- silent
              disableExposureLog: true,
            });
            client.getExperiment("fast_pay", { disableExposureLog: false }); // <- check
            const quietOptions = { disableExposureLogging: true };
            statsig.getExperiment(user, "fast_pay", quietOptions); // <- silent
            statsig.manuallyLogExperimentExposure(user, "fast_pay"); // <- manual_log
        """,
        "a.go": 'c.GetExperimentWithOptions(u, "fast_pay", &Options{DisableExposureLogging: true}) // <- silent',
        "b.go": 'c.GetExperimentWithOptions(u, "fast_pay", &Options{DisableLogExposures: true}) // <- silent',
        "c.go": 'c.GetExperimentWithOptions(u, "fast_pay", &Options{DisableLogExposures: false}) // <- check',
        "lab.py": """
            def get_experiment(user, name):
                return statsig.get_experiment(user, name, Options(disable_exposure_logging=True))

            def peek_then_log(user, name):
                statsig.get_experiment_with_exposure_logging_disabled(user, name)
                statsig.manually_log_experiment_exposure(user, name)
        """,
        "a.py": """
            from lab import get_experiment, peek_then_log
            get_experiment(user, "fast_pay")  # <- silent
            peek_then_log(user, "fast_pay")  # <- check
        """,
        "b.py": 'import statsig\nstatsig.get_experiment(user, "fast_pay")  # <- check',
    },
    "layers": {
        "a.ts": """
            const LAYER = "till";
            client.getLayer(LAYER).get("steps", 1); // <- check
            client.getLayer("till").get("colour", 1);
            client.getLayer("other").get("steps", 1);
            settings.get("steps");
        """,
        "b.py": """
            STEP_COUNT = "steps"

            def pay(user):
                found = statsig.get_layer(user, "till")
                return found.get_integer(STEP_COUNT, 1)  # <- check
        """,
        "c.swift": 'let layer = Statsig.getLayerWithExposureLoggingDisabled("till")\n'
        'layer.getValue(forKey: "steps", defaultValue: 1) // <- silent',
        "layers.js": "export const tillLayer = () => client.getLayer('till');",
        "d.js": "import { tillLayer } from './layers';\nconst l = tillLayer();\nl.get('steps'); // <- check",
        "lab.kt": "fun layerValue(layer: String, key: String) = Statsig.getLayer(layer).getString(key, null)",
        "e.kt": 'layerValue("till", "steps") // <- check\nlayerValue("till", "colour")',
    },
    "settings": {
        "config/trials.yml": "trials:\n  quick_pay: fast_pay\n  # old: fast_pay",
        "a.rb": "Statsig.check_gate(user, Settings.trials.quick_pay) # <- check",
    },
}


@pytest.mark.parametrize("case", CASES)
def test_what_is_found(case, tmp_path):
    files = {f"app/{name}": text for name, text in CASES[case].items()}
    sites = scan(Checkouts([sample_repo.write(tmp_path, files)["app"]]), FLAG).sites
    found = {(site.place, site.role if site.logs_exposure else "silent") for site in sites}
    marks = ("check", "silent", "helper", "manual_log")
    assert found == {(place, mark) for mark in marks for place in sample_repo.marked(mark, files)}


@pytest.mark.parametrize("flag", [sample_repo.CHECKOUT, sample_repo.WELCOME], ids=lambda flag: flag.name)
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_the_sample_repository(flag, encoding, line_end, tmp_path):
    checkouts = sample_repo.write(tmp_path)
    for name in sample_repo.FILES:
        (tmp_path / name).write_text((tmp_path / name).read_text(), encoding=encoding, newline=line_end)
    found = scan(Checkouts(list(checkouts.values())), flag)
    assert sorted(site.place for site in found.sites) == sample_repo.marked(flag.name)
    assert (found.unread, found.unfollowed) == ([], [])


def scanned(tmp_path, files):
    return scan(
        Checkouts([sample_repo.write(tmp_path, {f"app/{name}": text for name, text in files.items()})["app"]]), FLAG
    )


@pytest.mark.parametrize(
    ("files", "places"),
    [
        ({"a.ts": "useFeatureFlag('fast_pay')"}, ["app/a.ts:1"]),
        ({"a.js": 'const n = ios ? "fast_pay" : "b";\ngetExperiment(n)'}, ["app/a.js:1"]),
        ({"a.js": 'export default "fast_pay";'}, ["app/a.js:1"]),
        ({"a.html": '<script>client.getExperiment("fast_pay")</script>'}, ["app/a.html:1"]),
        ({"a.cs": 'Statsig.CheckGate(user, "fast_pay");'}, ["app/a.cs:1"]),
        ({"a.json": '{"active": ["fast_pay"]}'}, ["app/a.json:1"]),
        ({"a.ts": "getLayer('till').get(Keys.Count)\ngetLayer('till').get('colour')"}, ["app/a.ts:1"]),
        ({"a.py": 'ALL = ["other", "fast_pay"]'}, ["app/a.py:1"]),
        ({"a.py": 'PAY = "fast_pay"', "b.py": "from a import PAY\nlab.is_enabled(PAY)"}, ["app/b.py:2"]),
        ({"a.py": 'PAY = "fast_pay"\nlog("fast_pay")'}, []),
    ],
)
def test_what_cannot_be_followed_is_listed(files, places, tmp_path):
    found = scanned(tmp_path, files)
    assert (found.sites, [mention.place for mention in found.unfollowed]) == ([], places)


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("new Client('hunter2').checkGate('fast_pay') // key: abc", "new Client('***').checkGate('fast_pay')"),
        ("make(a1b2c3d4e5f6a7b8c9d0e1).checkGate('fast_pay')", "make(***).checkGate('fast_pay')"),
        ("make(`\nhunter2`).checkGate('fast_pay')", ").checkGate('fast_pay')"),
        ("checkGate('fast_pay', `hunter2\n`)", "checkGate('fast_pay', `***`"),
        ("checkGate('fast_pay');\x1b" + " go();" * 100, ("checkGate('fast_pay');" + " go();" * 100)[:159] + "…"),
    ],
)
def test_a_line_is_shown_short_and_without_secrets(line, shown, tmp_path):
    assert [site.code for site in scanned(tmp_path, {"a.js": line}).sites] == [shown]


@pytest.mark.parametrize(
    ("files", "runs_on"),
    [
        ({"package.json": '{"dependencies": {"react-native": "1"}}', "a.ts": 'import "@statsig/js-client"'}, "mobile"),
        ({"package.json": '{"dependencies": {"next": "1"}}', "a.ts": 'import "statsig-node"'}, "server"),
        ({"package.json": '{"dependencies": {"next": "1", "statsig-node": "1"}}', "a.ts": ""}, None),
        ({"a.tsx": 'import "@statsig/react-bindings"'}, "web"),
        ({"a.kt": "import com.statsig.androidsdk.Statsig"}, "mobile"),
        ({"a.kt": "import com.statsig.sdk.Statsig"}, "server"),
    ],
)
def test_where_code_runs(files, runs_on, tmp_path):
    files = {name: text + "\ncheckGate('fast_pay')" * name.startswith("a.") for name, text in files.items()}
    assert [site.runs_on for site in scanned(tmp_path, files).sites] == [runs_on]


def test_files_that_are_cut_short_anywhere_still_scan(tmp_path):
    files = {
        f"{cut}/{name}": text[:cut]
        for name, text in (CASES["Swift"] | CASES["wrappers of wrappers"] | CASES["layers"]).items()
        for cut in range(20, len(text), 37)
    }
    assert scanned(tmp_path, files).files == len(files)
