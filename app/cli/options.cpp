#include "app/cli/options.h"

#include "compute/io/streams/output_file.h"

namespace spamm::cli {

void addOptions(Syntax& syntax, const RequestOptions& options, Request& request)
{
    for (const RequestOption& option : options) {
        syntax.options.push_back({option.name, option.value, option.help,
                                  [&request, set = option.set](const std::string& text) { set(request, text); },
                                  &option == &options.front() && !option.name.starts_with('-')});
    }
}

void addPathOption(Syntax& syntax, std::string name, OptionalPath& path, std::string help)
{
    syntax.options.push_back({std::move(name), "FILE", std::move(help), [&](const std::string& text) { path = text; }});
}

void addRecordOption(Syntax& syntax, OptionalPath& path)
{
    addPathOption(syntax, "--record", path, "Save the maps and all results, for the window to open; name it *.spamm");
}

void protectInputs(const std::vector<OptionalPath>& outputs, const Request& request)
{
    std::vector<std::filesystem::path> written;
    for (const OptionalPath& output : outputs) {
        if (output) {
            written.push_back(*output);
        }
    }
    std::vector<std::string> read = request.problem.files();
    if (!request.structure.empty()) {
        read.push_back(splitFileAndName(request.structure).file);
    }
    requireSafeOutputs(written, std::vector<std::filesystem::path>(read.begin(), read.end()));
}

std::string sourceHelp()
{
    return R"(A matrix is a file or a generator.
  Files: Matrix Market, CSV and other tables, triplets, .npy, .npz, MATLAB, Octave, HDF5,
    CP2K's .csr, DFTB+'s square matrices and $hessian; also in gz, bz2, xz, zst, tar or zip.
    FILE:NAME picks one of several matrices in a file.
  Generators, with d = |row - column|:
    exp:n=4096,c=1,v=0.9        c * v^d
    alg:n=4096,c=0.1,v=0.1      c / (d^v + 1)
    ones:n=4096                 1
  Each also takes rows= and cols= in place of n=, noise=0..1, signs=random and seed=.
  A covariance between random points, which are about 1 apart:
    kernel:n=4096,dim=2,kind=matern32,length=1,order=random,seed=0
  The other kinds are exponential, matern52 and gaussian, and the other order is spatial.
  Fock matrices of periodic boxes, in hartree, with the rows and occupied orbitals of a cell:
    water:cells=6               192, 128    liquid water in GFN2-xTB
    water:cells=2,basis=svp     192, 40     the same in def2-SVP, with core levels
    silicon:cells=4             256, 128    tight binding, with a narrow gap and no overlap
    graphene:cells=10x10x1      240, 120    the same with no gap: try --temperature 0.004
  Each also takes three sides, as in cells=64x1x1, and matrix=overlap.)";
}

} // namespace spamm::cli
