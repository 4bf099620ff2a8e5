"""A small experiment whose figures can be worked out by hand: 20% buy in control, and 30% with the new page."""

USERS = 2000


def write_logs(folder):
    """One user in ten orders only after ten days, and the first twenty are bots."""
    exposures, orders = ["user_id,variant,exposed_at,viewport,is_bot"], ["order_id,user_id,ordered_at,amount"]
    for user in range(USERS):
        arm, tenth, day = ("control", "new")[user % 2], user // 2 % 10, 1 + user // 20 % 15
        viewport = ("mobile", "desktop")[user // 20 % 2]
        exposures.append(f"person-{user},{arm},2026-03-{day:02} 10:00:00,{viewport},{user < 20}")
        if tenth < 2 + (arm == "new") or tenth == 9:
            ordered = f"2026-03-{day + (10 if tenth == 9 else 1):02} 12:00:00"
            orders.append(f"order-{user},person-{user},{ordered},{10 + user % 7}")
    for name, lines in (("exposures.csv", exposures), ("orders.csv", orders)):
        (folder / name).write_text("\n".join(lines) + "\n")
    return ["exposures.csv", "orders.csv"]


SPEC = """\
id: new-page
exposures: {table: exposures.csv, unit: user_id, variant: variant, time: exposed_at}
control: control
sources:
  orders: {table: orders.csv, unit: user_id, time: ordered_at}
metrics:
  conversion: {kind: proportion, source: orders}
"""
