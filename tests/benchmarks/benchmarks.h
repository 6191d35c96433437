#pragma once

#include "compute/matrix/analysis/analysis.h"

#include <memory>
#include <string>

// Each of the print functions measures some of the figures of docs/performance.md, and prints them as Markdown.
namespace spamm::benchmarks {

/// A generator with the signs and noise that keep a kernel from profiting by symmetry or repeated values.
std::string noisy(std::string_view spec);

inline constexpr std::string_view exponential = "exp:n=8192,v=0.985";

std::shared_ptr<const Analysis> analyse(const DevicePtr& backend, const std::string& a, const std::string& b,
                                        Precision precision = Precision::Fp32, TileSize tile = TileSize::T32);

/// Of A, B and C as n×n arrays.
inline double denseBytes(Index n, Precision precision)
{
    return static_cast<double>(n * n * (2 * inputBytes(precision) + resultBytes(precision)));
}

void printGpuProducts(const DevicePtr& gpu, const std::string& waterFile);
void printCpuProducts(const DevicePtr& cpu);

/// `cells` is along each side of the box.
void printBestWaterProduct(const DevicePtr& backend, Index cells);

void printSliderStep(const DevicePtr& backend, Index n);
void printSweepCost(const DevicePtr& backend);

void printScaling(const DevicePtr& backend);

void printHostMemory(const DevicePtr& cpu);
void printDeviceMemory(const DevicePtr& gpu);

} // namespace spamm::benchmarks
