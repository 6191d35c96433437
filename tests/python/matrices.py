"""Seeded matrices, and exact answers to hold the module against."""

import numpy as np
import scipy.linalg


def decaying(rows, cols, seed=0, length=12.0):
    away = np.abs(np.subtract.outer(np.arange(rows), np.arange(cols)))
    return np.random.default_rng(seed).normal(size=(rows, cols)) * np.exp(-np.minimum(away / length, 60))


def blocks(first, second):
    return np.kron(np.diag([first, second]), np.ones((64, 64)))


def insulator(size):
    """A Fock matrix with a gap at half filling, and its overlap."""
    hopping, metric = (decaying(size, size, seed, length=2.0) for seed in (1, 2))
    fock = np.diag(np.resize([-2.0, 2.0], size)) + 0.1 * (hopping + hopping.T)
    return fock, np.eye(size) + 0.05 * (metric + metric.T)


def exact_density(fock, overlap, occupied):
    vectors = scipy.linalg.eigh(fock, overlap)[1][:, :occupied]
    return vectors @ vectors.T


def distance(got, exact):
    return np.linalg.norm(got - exact) / np.linalg.norm(exact)
