#include "ui/files/examples.h"

#include "compute/sources/generators/generator_spec.h"
#include "ui/files/outputs.h"

#include <QDir>
#include <QResource>
#include <QStandardPaths>

namespace spamm::ui {
namespace {

QString unpacked(const QString& name)
{
    const QResource resource(":/examples/" + name);
    const QDir folder(QStandardPaths::writableLocation(QStandardPaths::AppDataLocation) + "/examples");
    const QFileInfo file(folder, name);
    if (file.size() != resource.uncompressedSize()) {
        folder.mkpath(".");
        writeOutputs({bytesOutput(file.filePath(), resource.uncompressedData())}, {});
    }
    return file.filePath();
}

std::vector<Example> makeExamples()
{
    std::vector<Example> list{
        {"&Exponential Decay",
         "Entries fall by 2% with each step from the diagonal: most products can go, at little cost.",
         {"exp:n=2048,v=0.98,noise=0.5,signs=random"},
         Cut::ratio(0.1)},
        {"&Algebraic Decay",
         "Entries fall with a power of the distance: every skipped product costs accuracy.",
         {"alg:n=2048,v=1.5,noise=0.5,signs=random"},
         Cut::ratio(0.1)},
        {"&Water Density Matrix",
         "The Hartree-Fock/STO-3G density matrix of a rod of 144 water molecules.",
         {"water144-density.mtx.gz"},
         Cut::ratio(0.05)},
        {"&Matérn Kernel on Shuffled Points",
         "A covariance matrix whose decay is hidden by the order of its points. The findings say what to do.",
         {"kernel:n=3072"},
         Cut::error(1e-6)},
    };
    for (const auto& [title, layer] : exampleLayers()) {
        list.push_back({'&' + title,
                        "A generated layer, whose channels decay more than those of trained ones.",
                        {},
                        Cut::ratio(0.5),
                        layer});
    }
    const auto addDensity = [&list](const char* title, const char* help, std::string_view generator) {
        const BoxSpec box = parseBoxSpec(generator);
        QStringList sources{QString::fromStdString(toText(box))};
        if (!box.material.isOrthogonal) {
            sources << QString::fromStdString(toText(box.with(BoxSpec::Matrix::Overlap)));
        }
        IterationSettings settings;
        settings.fill(box);
        list.push_back({title, help, sources, Cut::ratio(0.1), std::nullopt, settings});
    };
    addDensity("Density of a Water &Rod", "The whole iteration for 512 molecules. Make it longer in the side bar.",
               "water:cells=16x1x1");
    addDensity("Density of a Water &Box",
               "The same for a cube of 864 molecules. A GPU takes ten cells a side in seconds.", "water:cells=3");
    addDensity("Density of Water in def2-S&VP",
               "A rod of 96 molecules in a Gaussian basis, whose core levels and overlap take many more steps.",
               "water:cells=12x1x1,basis=svp");
    addDensity("Density of S&ilicon", "A crystal of 512 atoms. Its gap is narrow, so the density matrix decays slowly.",
               "silicon:cells=2");
    addDensity("Density of &Graphene", "A sheet of 540 atoms. It has no gap, so it needs a temperature.",
               "graphene:cells=3x3x1");
    list.push_back({"&Scaling of a Water Rod",
                    "Time and memory for ever longer rods, beside the dense product.",
                    {"water:cells=8x1x1"},
                    Cut::error(1e-6),
                    std::nullopt,
                    std::nullopt,
                    ScalingSettings()});
    return list;
}

} // namespace

const std::vector<Example>& examples()
{
    static const std::vector<Example> list = makeExamples();
    return list;
}

Session sessionOf(const Example& example)
{
    QStringList sources;
    for (const QString& source : example.sources) {
        sources << (isGeneratorSpec(source.toStdString()) ? source : unpacked(source));
    }
    Session session;
    if (!example.layer) {
        setSources(session.problem, sources);
    }
    session.problem.layer = example.layer;
    session.cut = example.cut;
    session.iteration = example.iteration;
    session.studies.scaling = example.scaling;
    return session;
}

} // namespace spamm::ui
