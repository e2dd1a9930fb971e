import pytest

from tests.table.test_formats import survey


@pytest.mark.slow
def test_an_spss_file_is_uploaded_with_its_labels(server, visit):
    user = visit(server)
    user.upload("survey.sav", survey())
    user.sees("the labels were read in their place")
    user.click("Read them as amounts")
    user.sees("but it was read as it stands")
