"""From an upload to the first look, and from a card to its full chart."""

from playwright.sync_api import expect

from tests.support import real


def test_the_first_look_is_in_view_and_leads_to_the_full_chart(server, visit):
    user = visit(server)
    user.upload("ames.csv", real("modeldata", "ames").rename_axis("Order").to_csv().encode())
    user.sees("Left out as identifiers")
    cards = user.main.locator(".js-plotly-plot")
    expect(cards).to_have_count(6)
    expect(cards.first).to_be_in_viewport(ratio=1)
    expect(user.page.get_by_role("combobox", name="Target")).to_be_in_viewport()
    user.choose("Target", "Sale_Price")
    user.sees("a strong link to the target")
    user.press(user.main.locator("[class*=st-key-look-target] button:visible"))
    expect(user.main.get_by_role("heading", name="Plots", exact=True)).to_be_visible()
    user.sees_chart("Neighborhood accounts for")
