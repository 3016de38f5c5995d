import pytest

from linedice_cli.draw.diagram import scene_of
from linedice_cli.draw.pictures import around_the_head, bounds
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
