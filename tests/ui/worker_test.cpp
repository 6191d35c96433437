#include "ui/model/worker.h"

#include <QTest>
#include <gmock/gmock.h>

#include <sys/resource.h>

#include <atomic>

namespace spamm::ui::test {
namespace {

constexpr int patience = 60'000;

TEST(Worker, DeliversInOrderOnTheOwnersThread)
{
    Worker worker;
    std::vector<std::string> log;
    const std::thread::id owner = std::this_thread::get_id();
    const auto logFailure = [&](const std::exception& error) { log.emplace_back(error.what()); };
    worker.start(
        [&](const Progress&) {
            return [&, ranOn = std::this_thread::get_id()] {
                log.emplace_back(ranOn != owner && std::this_thread::get_id() == owner ? "handed over"
                                                                                       : "wrong thread");
            };
        },
        logFailure);
    worker.start([](const Progress&) -> Worker::Delivery { throw InputError("refused"); }, logFailure);
    ASSERT_TRUE(QTest::qWaitFor([&] { return !worker.busy(); }, patience));
    EXPECT_THAT(log, testing::ElementsAre("handed over", "refused"));
}

TEST(Worker, GivesWayToItsOwnerUnlessItIsInteractive)
{
    const auto nicenessOf = [](Worker::Priority priority) {
        int niceness = 0;
        Worker(priority).start(
            [&](const Progress&) {
                niceness = getpriority(PRIO_PROCESS, 0);
                return [] {};
            },
            {});
        return niceness;
    };
    const int own = getpriority(PRIO_PROCESS, 0);
    constexpr int nicest = 19;
    EXPECT_GE(nicenessOf(Worker::Priority::Background), std::min(own + 1, nicest));
    EXPECT_EQ(nicenessOf(Worker::Priority::Interactive), own);
}

TEST(Worker, DropsAFinishedResultThatIsCancelledAndFreesItOnItsOwnThread)
{
    std::atomic<bool> finished = false;
    std::atomic<std::thread::id> freedOn;
    bool delivered = false;
    Worker worker;
    QObject::connect(&worker, &Worker::finished, [&] { finished = true; });
    worker.start(
        [&](const Progress&) {
            const std::shared_ptr<void> result(nullptr, [&](void*) { freedOn = std::this_thread::get_id(); });
            return [&delivered, result] { delivered = true; };
        },
        {});
    while (!finished) {
        std::this_thread::yield();
    }
    worker.cancel();
    ASSERT_TRUE(QTest::qWaitFor([&] { return freedOn != std::thread::id(); }, patience));
    EXPECT_FALSE(delivered);
    EXPECT_NE(freedOn, std::this_thread::get_id());
}

TEST(Worker, OfManyRequestsThatCancelEachOtherOnlyTheLastDelivers)
{
    Worker worker;
    std::vector<int> delivered;
    for (int request = 0; request < 500; ++request) {
        worker.cancel();
        QCoreApplication::processEvents();
        worker.start(
            [&delivered, request](const Progress& progress) {
                progress.report("Working", 0.5);
                return [&delivered, request] { delivered.push_back(request); };
            },
            {});
        EXPECT_THAT(worker.activity().text.toStdString(), testing::AnyOf("", "Working"));
    }
    ASSERT_TRUE(QTest::qWaitFor([&] { return !worker.busy(); }, patience));
    EXPECT_THAT(delivered, testing::ElementsAre(499));
}

} // namespace
} // namespace spamm::ui::test
