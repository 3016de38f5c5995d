import pytest

from linedice_cli.draw.diagram import scene_of
from linedice_cli.draw.pictures import around_the_head, bounds, shapes_of
from tests.helpers import TWO, game_of, random_record


@pytest.mark.parametrize("seed", range(40))
def test_a_crop_keeps_the_head_and_the_dice_that_touch_it(seed):
    scene = scene_of(random_record(seed, dice_laid=8 + seed // 2).game)
    crop = around_the_head(scene, 5, 6)
    kept = crop.of(scene).tiles
    assert len(crop.columns) <= 5 and len(crop.rows) <= 6 and kept
    assert crop.is_whole == (crop.box == bounds([scene]))
    for head in scene.heads:
        assert head.x in crop.columns and head.y in crop.rows
        assert all(t in kept for t in scene.tiles if abs(t.x - head.x) + abs(t.y - head.y) == 1)


def test_a_row_keeps_its_latest_dice_and_loses_its_tail():
    scene = scene_of(game_of(TWO + "S " * 20))
    cropped = around_the_head(scene, 5, 5).of(scene)
    assert [tile.number for tile in cropped.tiles] == [17, 18, 19, 20] and cropped.tail is None


def test_a_crop_has_the_tail_just_when_its_ring_is_in_the_picture():
    seen = set()
    for seed in range(60):
        scene = scene_of(random_record(seed, dice_laid=4 + seed // 4).game)
        if not scene.tail:
            continue
        crop, ring = around_the_head(scene, 5, 5), shapes_of(scene)[-2]
        (x, y), (left, top, width, height) = ring.centre, crop.box
        is_painted = left < x < left + width and top < y < top + height
        assert bool(crop.of(scene).tail) == is_painted
        seen.add((crop.is_whole, is_painted))
    assert seen == {(True, True), (False, True), (False, False)}
