#include "tests/ui/window_fixture.h"
#include "ui/files/session_file.h"

namespace spamm::ui::test {
namespace {

struct History : WindowTest {
    QByteArray saved() const { return sessionJson(state().session, pathOf("session.json")); }

    void travel(const QString& direction)
    {
        trigger(direction);
        settle();
    }
};

TEST_F(History, TakesBackEveryKindOfChangeAndDoesItAgain)
{
    start();
    EXPECT_FALSE(action("Undo").isEnabled());
    const std::vector<std::function<void()>> changes{[this] { type("relativeError", "1e-4"); },
                                                     [this] { trigger("Pin Curves"); },
                                                     [this] { choose("tile", "16"); },
                                                     [this] { trigger("Reordering"); },
                                                     [this] { view(keys::histogram); },
                                                     [this] { scrollAt(keys::workload, {5.0, 5.0}, 2); },
                                                     [this] { choose("measure", "Probe"); },
                                                     [this] { click("clearPins"); },
                                                     [this] { window->documents().openExample(examples().at(1)); },
                                                     [this] { choose("job", "Inverse"); }};
    std::vector<std::pair<QByteArray, QString>> seen{{saved(), textOf("shareKept")}};
    for (const auto& change : changes) {
        change();
        settle();
        seen.emplace_back(saved(), textOf("shareKept"));
        ASSERT_NE(seen.back().first, seen.at(seen.size() - 2).first) << seen.size();
    }
    for (auto step = std::ssize(changes) - 1; step >= 0; --step) {
        travel("Undo");
        ASSERT_EQ(std::pair(saved(), textOf("shareKept")), seen.at(step)) << step;
        ASSERT_TRUE(state().isCurrent());
    }
    EXPECT_FALSE(action("Undo").isEnabled());
    for (std::size_t step = 1; step < seen.size(); ++step) {
        travel("Redo");
        ASSERT_EQ(std::pair(saved(), textOf("shareKept")), seen.at(step)) << step;
    }
    EXPECT_FALSE(action("Redo").isEnabled());
}

TEST_F(History, ADragIsOneStepAndANewChangeEndsTheRedo)
{
    Document document;
    for (const double ratio : {0.2, 0.3, 0.4}) {
        document.remember({"Cut", true});
        document.session.cut = Cut::ratio(ratio);
    }
    document.undo();
    EXPECT_EQ(document.session.cut, Session().cut);
    EXPECT_EQ(document.nameOfUndo(), "");
    EXPECT_EQ(document.nameOfRedo(), "Cut");
    document.remember({"Pin"});
    EXPECT_EQ(document.nameOfRedo(), "");
}

TEST_F(History, WorksFromAFieldInWhichNothingIsTyped)
{
    start();
    find("threshold").setFocus();
    type("threshold", "0.5");
    QTest::keyClick(&find("threshold"), Qt::Key_Z, Qt::ControlModifier);
    settle();
    EXPECT_EQ(state().session.cut, Cut::ratio(0.2));
    EXPECT_NE(textOf("threshold"), "0.5");
}

TEST_F(History, ReturnsFromAFileThatDidNotLoad)
{
    start();
    window->documents().open({pathOf("missing.mtx")});
    settle();
    ASSERT_TRUE(state().outdated);
    travel("Undo");
    EXPECT_TRUE(state().isCurrent());
    EXPECT_FALSE(state().notice);
}

TEST_F(History, NeverSavesAnEarlierSessionOverTheOneThatWasOpened)
{
    start({noisyBand});
    const QByteArray other = saved();
    start();
    window->documents().open({writeText("other.json", other)});
    settle();
    travel("Undo");
    trigger("Save Session");
    EXPECT_THAT(saveAs("own.json").toStdString(), testing::HasSubstr("v=0.95"));
    EXPECT_EQ(contentsOf(pathOf("other.json")), other);
}

TEST_F(History, APinBringsItsSettingsBackEvenFromASavedSession)
{
    start();
    trigger("Pin Curves");
    choose("precision", "fp64");
    type("ratio", "50");
    settle();
    trigger("Save Session As…");
    saveAs("pinned.json");
    exploration->open(readSession(pathOf("pinned.json")));
    settle();
    click("restore0");
    settle();
    EXPECT_TRUE(results().settings.precision == Precision::Fp32);
    EXPECT_EQ(state().session.cut, Cut::ratio(0.2));
}

TEST_F(History, AMeasurementNeverMixesWithWhatIsTypedNext)
{
    start();
    find("relativeError").setFocus(Qt::TabFocusReason);
    exploration->setCut(Cut::ratio(0.1));
    settle();
    ASSERT_NE(textOf("relativeError"), "");
    QTest::keyClicks(&find("relativeError"), "1e-4");
    EXPECT_EQ(textOf("relativeError"), "1e-4");
}

} // namespace
} // namespace spamm::ui::test
