import numpy as np
import pytest
import torch
import undertow


def direct(image, template, sign=1):
    """On an image that repeats."""
    axes = tuple(range(image.ndim))
    return sum(template[m] * np.roll(image, -sign * np.array(m), axes) for m in np.ndindex(template.shape))


@pytest.mark.parametrize("convolve", [False, True])
@pytest.mark.parametrize(("shape", "corner"), [((37,), (5,)), ((21, 14), (3, 4)), ((7, 9, 11), (2, 3, 2))])
def test_against_direct_sums(shape, corner, convolve):
    random = np.random.default_rng(0)
    image, templates = random.normal(size=shape), random.normal(size=(19, *corner))
    padded, inside = np.pad(image, [(0, n) for n in corner]), tuple(map(slice, shape))
    expected = np.array([direct(padded, template, -1 if convolve else 1)[inside] for template in templates])
    assert undertow.correlate(image, templates, convolve=convolve) == pytest.approx(expected, abs=1e-12)
    if not convolve:
        best, winners = undertow.best_match(image, templates)
        assert best == pytest.approx(expected.max(axis=0), abs=1e-12)
        assert np.array_equal(winners, expected.argmax(axis=0))


def test_a_size_makes_it_circular_and_tensors_keep_their_precision():
    image, templates = torch.rand(12, 10), torch.rand(1, 3, 3)
    result = undertow.correlate(image, templates, size=(12, 10))
    assert result.dtype == np.float32
    assert result[0] == pytest.approx(direct(image.numpy(), templates[0].numpy()), abs=1e-5)


def test_shapes_that_do_not_fit_are_named():
    with pytest.raises(undertow.Error, match=r"the templates \(3, 3\)"):
        undertow.correlate(np.ones((8, 8)), np.ones((3, 3)))
