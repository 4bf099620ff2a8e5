"""Three checkouts in eight languages that read two experiments. `write(folder)` returns their folders by name.

A line marked `<- NAME` is where the experiment NAME is checked. Every other mention is there to mislead.
"""

import re
from pathlib import Path
from textwrap import dedent

from truelift.reviewing.records import Flag

CHECKOUT = Flag(name="checkout_v2")  # for existing users, on a server and in the apps
WELCOME = Flag(name="short_form", layer="growth", parameters=["fields"])  # during sign-up, on the web and in the apps

FILES = {
    "backend/shop/flags.py": """
        class Experiments:
            CHECKOUT = "checkout_v2"
            SEARCH = "search_v3"


        def variant_of(user, name):
            return statsig.get_experiment(user, name).get("variant", "control")
    """,
    "backend/shop/cart/views.py": """
        from shop.flags import Experiments, variant_of


        def show_cart(request):
            # statsig.get_experiment(request.user, "checkout_v2")
            ranking = variant_of(request.user, Experiments.SEARCH)
            layout = variant_of(  # <- checkout_v2
                request.user,
                Experiments.CHECKOUT,
            )
            return render(layout, ranking)
    """,
    "backend/tests/test_cart.py": 'statsig.get_experiment(user, "checkout_v2")',
    "backend/billing/app/controllers/orders_controller.rb": """
        class OrdersController < ApplicationController
          def create
            experiment = Statsig.get_experiment current_user, "checkout_v2" # <- checkout_v2
          end
        end
    """,
    "backend/payments/pay.go": """
        package payments

        const (
        \tcheckoutExperiment = "checkout_v2"
        )

        func (s *Till) Charge(user statsig.User) {
        \texperiment := statsig.GetExperiment(user, checkoutExperiment) // <- checkout_v2
        }
    """,
    "backend/vendor/other/flags.go": 'statsig.GetExperiment(user, "checkout_v2")',
    "web/package.json": '{"dependencies": {"@statsig/react-bindings": "3"}}',
    "web/src/signup/Form.tsx": """
        import { useLayer } from "@statsig/react-bindings";

        export function Form() {
          const layer = useLayer("growth");
          const fields = layer.get("fields", 5); // <- short_form
          return <p>Don't wait: {fields} fields</p>;
        }
    """,
    "web/src/pricing/Plans.tsx": """
        export const Plans = () => {
          const layer = useLayer("growth");
          track("checkout_v2");
          return layer.get("discount", 0);
        };
    """,
    "web/dist/main.js": 'client.getExperiment("checkout_v2")',
    "web/node_modules/kit/index.js": 'client.getExperiment("short_form")',
    "mobile/.gitmodules": '[submodule "flutter"]\n\tpath = flutter\n\turl = ../flutter.git',
    "mobile/ios/Shop/Experiment.swift": """
        enum Experiment: String {
            case checkout = "checkout_v2"
            case shortForm = "short_form"
        }
    """,
    "mobile/ios/Shop/Cart/CartViewController.swift": """
        final class CartViewController: UIViewController {
            override func viewDidLoad() {
                let config = Statsig.shared.getExperiment(Experiment.checkout.rawValue) // <- checkout_v2
            }
        }
    """,
    "mobile/ios/ShopTests/CartTests.swift": 'Statsig.getExperiment("checkout_v2")',
    "mobile/android/src/main/java/com/shop/Flags.kt": """
        enum class Flag(val key: String) {
            CHECKOUT("checkout_v2"),
            SHORT_FORM("short_form"),
        }

        object Flags {
            fun isOn(flag: Flag) = Statsig.getExperiment(flag.key).getBoolean("on", false)
        }
    """,
    "mobile/android/src/main/java/com/shop/onboarding/NameStep.kt": """
        class NameStep : Fragment() {
            override fun onStart() {
                if (Flags.isOn(Flag.SHORT_FORM)) skip() // <- short_form
            }
        }
    """,
    "mobile/android/src/main/java/com/shop/basket/Basket.java": """
        public class Basket {
            public void open() {
                DynamicConfig config = Statsig.getExperiment(Flag.CHECKOUT.getKey()); // <- checkout_v2
            }
        }
    """,
    "mobile/flutter/lib/receipt/receipt_page.dart": """
        class ReceiptPage extends StatelessWidget {
          Widget build(BuildContext context) {
            /* Statsig.getExperiment('short_form') */
            final config = Statsig.getExperiment('checkout_v2'); // <- checkout_v2
          }
        }
    """,
}


def write(folder: Path, files: dict[str, str] = FILES) -> dict[str, Path]:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(_text(text), encoding="utf-8")
    return {checkout: folder / checkout for checkout in dict.fromkeys(name.split("/")[0] for name in files)}


def marked(mark: str, files: dict[str, str] = FILES) -> list[str]:
    """The lines with `<- mark`, each as checkout/file:line."""
    return sorted(
        f"{name}:{number}"
        for name, text in files.items()
        for number, line in enumerate(_text(text).splitlines(), 1)
        if re.search(rf"<- {mark}\b", line)
    )


def _text(text: str) -> str:
    return dedent(text).strip() + "\n"
