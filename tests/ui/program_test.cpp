#include "tests/ui/window_fixture.h"

#include <QProcess>

namespace spamm::ui::test {
namespace {

/// Runs spamm-explorer, which lies beside the tests, as on a German server without a display.
class Program : public testing::Test {
protected:
    int run(const QStringList& arguments)
    {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        for (const char* variable : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) {
            environment.remove(variable);
        }
        environment.insert("LC_ALL", "de_DE.UTF-8");
        environment.insert("QT_SCALE_FACTOR", scaleFactor);
        QProcess process;
        process.setProcessEnvironment(environment);
        process.setWorkingDirectory(folder.path());
        process.setProcessChannelMode(QProcess::MergedChannels);
        process.start("sh", QStringList{"-c", shellSetUp + R"(; exec "$0" "$@")",
                                        QCoreApplication::applicationDirPath() + "/spamm-explorer"} +
                                arguments);
        process.waitForFinished(-1);
        output = process.readAll();
        return process.error() == QProcess::UnknownError ? process.exitCode() : -1;
    }

    QTemporaryDir folder;
    QString scaleFactor = "1";
    QString shellSetUp = "true";
    QString output;
};

TEST_F(Program, ExportsWithoutADisplay)
{
    ASSERT_EQ(run({"ones:rows=20,cols=40", "ones:rows=40,cols=17", "--threshold", "100.5", "--tile", "16",
                   "--precision", "fp64", "--backend", "cpu", "--export", "new/out"}),
              0)
        << output;
    const QDir out(folder.filePath("new/out"));
    EXPECT_THAT(out.entryList(QDir::Files),
                testing::IsSupersetOf({"error.pdf", "error.png", "norms-a.pdf", "norms-a.png", "norms-b.pdf",
                                       "norms-b.png", "report.txt", "sweep.csv", "valid-ratio.pdf", "valid-ratio.png",
                                       "window.png", "workload.csv", "workload.pdf", "workload.png"}));
    EXPECT_EQ(contentsOf(out.filePath("workload.csv")), "3,0\n2,0\n");
    EXPECT_THAT(output, says("Tile 16, fp64"));
}

TEST_F(Program, ExportsAnIteration)
{
    ASSERT_EQ(run({"water:cells=1", "--overlap", "water:cells=1,matrix=overlap", "--occupied", "128", "--error", "1e-4",
                   "--thresholds", "1e-4,1e-6", "--precision", "fp64", "--backend", "cpu", "--export", "out"}),
              0)
        << output;
    EXPECT_THAT(QDir(folder.filePath("out")).entryList(QDir::Files),
                testing::IsSupersetOf({"window.png", "steps.csv", "thresholds.csv", "step-workload.csv", "residual.pdf",
                                       "step-error.png", "step-norms-left.png", "error-by-time.pdf"}));
    EXPECT_THAT(output, testing::AllOf(says("tile 32, fp64"), says("1e-4 was promised")));

    EXPECT_EQ(run({"water:cells=1", "--inverse-root", "--export", "out"}), 2);
    EXPECT_THAT(output, says("not positive definite"));
    EXPECT_EQ(run({"water:cells=1", "--occupied", "128", "--ratio", "0.1", "--export", "out"}), 2);
    EXPECT_THAT(output, says("--error R or --threshold TAU"));
}

TEST_F(Program, TakesATemperatureOnlyForADensityMatrix)
{
    ASSERT_EQ(run({"graphene:cells=1", "--occupied", "119.5", "--temperature", "0.01", "--export", "out"}), 0)
        << output;
    EXPECT_THAT(output, says("119.5 occupied, kT = 0.01"));
    EXPECT_TRUE(QFile::exists(folder.filePath("out/occupation.pdf")));

    EXPECT_EQ(run({"graphene:cells=1", "--temperature", "0.01", "--export", "out"}), 2);
    EXPECT_THAT(output, says("need an iteration"));
    EXPECT_EQ(run({"graphene:cells=1", "--occupied", "1", "--chemical-potential", "0", "--export", "out"}), 2);
    EXPECT_THAT(output, says("either --occupied"));
}

TEST_F(Program, DrawsTheWindowInDevicePixelsButFiguresAtTheirOwnSize)
{
    ASSERT_EQ(run({smallMatrix, "--backend", "cpu", "--export", "one"}), 0) << output;
    scaleFactor = "2";
    ASSERT_EQ(run({smallMatrix, "--backend", "cpu", "--export", "two"}), 0) << output;
    EXPECT_EQ(QImage(folder.filePath("two/window.png")).size(), 2 * QImage(folder.filePath("one/window.png")).size());
    EXPECT_EQ(QImage(folder.filePath("two/workload.png")), QImage(folder.filePath("one/workload.png")));
}

TEST_F(Program, OptionsOverrideASessionAndLeaveItsOtherSettings)
{
    writeOutputs({bytesOutput(folder.filePath("s.json"), contentsOf(":/data/session-v1.json")),
                  bytesOutput(folder.filePath("table.csv"), "title\na;b\n1;2\n3;4\n")},
                 {});
    ASSERT_EQ(run({"s.json", "--tile", "64", "--export", "out"}), 0) << output;
    EXPECT_THAT(output, says("Tile 64, fp64"));
}

TEST_F(Program, TakesTheOrderTheDropAndTheWayOfMeasuring)
{
    // The even and the odd indices form two blocks.
    QByteArray matrix;
    for (int at = 0; at < 32 * 32; ++at) {
        matrix += QByteArray(at / 32 % 2 == at % 2 ? "1" : "0") + (at % 32 == 31 ? '\n' : ',');
    }
    writeOutputs({bytesOutput(folder.filePath("a.csv"), matrix)}, {});
    ASSERT_EQ(run({"a.csv", "--reorder", "--drop", "0.5", "--measure", "probe", "--ratio", "1", "--tile", "16",
                   "--export", "out"}),
              0)
        << output;
    EXPECT_THAT(output, testing::AllOf(says("reordered"), says("below 0.5 are dropped"), says("estimated relative")));
    EXPECT_EQ(contentsOf(folder.filePath("out/workload.csv")), "1,0\n0,1\n");
}

TEST_F(Program, WritesAVastWorkloadSparse)
{
    writeOutputs({bytesOutput(folder.filePath("a.mtx"),
                              "%%MatrixMarket matrix coordinate real general\n2000000 2000000 1\n2000000 2000000 3\n")},
                 {});
    ASSERT_EQ(run({"a.mtx", "--backend", "cpu", "--export", "out"}), 0) << output;
    EXPECT_THAT(output, says("workload.mtx"));
    EXPECT_TRUE(contentsOf(folder.filePath("out/workload.mtx")).endsWith("\n62500 62500 1\n62500 62500 1\n"));
    EXPECT_FALSE(QFile::exists(folder.filePath("out/workload.csv")));
}

TEST_F(Program, AFailedOutputIsReportedAndLeavesNoPartOfAFile)
{
    shellSetUp = "ulimit -f 8";
    EXPECT_EQ(run({"ones:n=4", "--export", "out"}), 1);
    EXPECT_THAT(output, says("cannot write out/window.png"));
    EXPECT_TRUE(QDir(folder.filePath("out")).isEmpty(QDir::Files | QDir::Hidden));

    shellSetUp = "exec >/dev/full";
    EXPECT_EQ(run({"ones:n=4", "--export", "out"}), 1);
    EXPECT_THAT(output, says("standard output"));

    EXPECT_EQ(run({"ones:n=4", "--export", "/proc/new/out"}), 2);
}

TEST_F(Program, BadInputExitsWithTwoAndWritesNothing)
{
    for (const auto& [arguments, complaint] : {std::pair(QStringList{"absent.mtx"}, "absent.mtx"),
                                               {{"absent.json"}, "absent.json"},
                                               {{"--ratio", "2"}, "--ratio"},
                                               {{"s.json", "ones:n=4"}, "either a session or matrices"}}) {
        EXPECT_EQ(run(arguments + QStringList{"--export", "out"}), 2);
        EXPECT_THAT(output, says(complaint));
    }
    EXPECT_TRUE(QDir(folder.path()).isEmpty());
}

} // namespace
} // namespace spamm::ui::test
