import io
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageOps

from imagine_models.errors import InputError
from imagine_models.geometry.camera import Camera
from imagine_models.io.objects import image_upload
from imagine_models.io.picture import read_picture
from imagine_models.io.upload import Upload

from .forms import saved

# An L of two colours, which no turn or flip leaves the same. sideways.heic holds it as a phone would.
PIXELS = np.full((64, 96, 3), 255, np.uint8)
PIXELS[8:40, 8:32], PIXELS[40:56, 8:80] = (200, 40, 40), (40, 40, 200)
IMAGE, OBJECT = Image.fromarray(PIXELS), PIXELS[..., 1] < 255
CUT_OUT = np.dstack([PIXELS * OBJECT[..., None], 255 * OBJECT]).astype(np.uint8)
UNDO = {2: 0, 3: 3, 4: 1, 5: 5, 6: 2, 7: 6, 8: 4}  # the transposition that each EXIF orientation undoes


def turned(form, orientation, image=IMAGE):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return saved(image.transpose(UNDO[orientation]), form, exif=exif)


def read(data, mask=None, **options):
    return read_picture(Upload("photo.jpg", data), mask and Upload("mask.png", mask), **options)


FORMS = {
    **{form: saved(IMAGE, form) for form in ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "GIF", "BMP")},
    **{f"JPEG, orientation {orientation}": turned("JPEG", orientation) for orientation in UNDO},
    **{f"{form}, sideways": turned(form, 6) for form in ("PNG", "WEBP", "AVIF", "TIFF")},
    "HEIC, sideways": (Path(__file__).parent / "sideways.heic").read_bytes(),
    "CMYK JPEG": saved(IMAGE.convert("CMYK"), "JPEG"),
    "CMYK TIFF": saved(IMAGE.convert("CMYK"), "TIFF", compression="tiff_lzw"),
    "black under transparent pixels": saved(CUT_OUT, "PNG"),
    "palette with transparency": saved(Image.fromarray(CUT_OUT).quantize(), "PNG"),
    "two JPEGs in one": saved(IMAGE, "MPO", save_all=True, append_images=[ImageOps.invert(IMAGE)]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_upright_pixels_whatever_its_name(form):
    picture, window = read(FORMS[form])
    assert window.size == (96, 64)
    assert np.abs(picture.pixels - PIXELS.astype(int)).mean() < 6


@pytest.mark.parametrize(
    ("form", "dtype", "white"), [("PNG", "u1", 255), ("PNG", "u2", 65535), ("TIFF", ">u2", 65535), ("TIFF", "f4", 1)]
)
def test_greys_of_any_depth_keep_their_tones(form, dtype, white):
    grey = np.asarray(IMAGE.convert("L")).astype(int)
    picture, _ = read(saved((grey / 255 * white).astype(dtype), form))
    assert np.abs(picture.pixels - grey[..., None]).max() <= 1


@pytest.mark.parametrize("form", ["PDF", "TIFF"])
def test_a_manual_gives_its_first_page_or_a_chosen_one(form):
    manual = saved(ImageOps.mirror(IMAGE), form, save_all=True, append_images=[IMAGE.copy()])
    for page, wanted in ((1, PIXELS[:, ::-1]), (2, PIXELS)):
        shown = Image.fromarray(read(manual, page=page)[0].pixels).resize(IMAGE.size)
        assert np.abs(np.asarray(shown) - wanted.astype(int)).mean() < 8
    with pytest.raises(InputError, match=r"ends at page 2, but options\.page is 3"):
        read(manual, page=3)


def test_a_48_megapixel_photo_is_scaled_down_and_its_camera_back_up():
    picture, window = read(turned("JPEG", 6, IMAGE.resize((8000, 6000), Image.Resampling.NEAREST)))
    assert (picture.pixels.shape, window.size) == ((768, 1024, 3), (8000, 6000))
    camera = Camera(0.3, 0.2, 0.1, 0.4, 1, 300, 500, 400)
    points = np.random.default_rng(0).normal(size=(5, 3)) / 4
    np.testing.assert_allclose(
        window.to_user(camera).project(points)[:, :2], camera.project(points)[:, :2] * 8000 / 1024
    )


def test_a_box_keeps_the_detail_of_a_small_object_in_a_large_picture():
    large = Image.new("RGB", (3000, 2000), "white")
    large.paste(IMAGE, (2000, 500))
    picture, window = read(saved(large, "BMP"), box=(2000, 500, 2096, 564))
    left, top, right, bottom = map(round, picture.box)
    np.testing.assert_array_equal(picture.pixels[top:bottom, left:right], PIXELS)
    camera = window.to_user(Camera(0, 0, 0, 0, 1, 1, left, top))
    assert (camera.x, camera.y) == (2000, 500)


def test_alpha_that_cuts_out_an_object_is_its_mask():
    np.testing.assert_array_equal(read(saved(CUT_OUT, "PNG"))[0].mask, OBJECT)


def test_other_uses_of_alpha_are_no_mask():
    drawing = Image.new("RGBA", (200, 200))
    ImageDraw.Draw(drawing).polygon([(20, 20), (180, 40), (100, 180)], outline="black", width=2)
    opaque = IMAGE.convert("RGBA")
    for image in (drawing, opaque, ImageOps.expand(opaque, 20, (0, 0, 0, 0))):
        assert read(saved(image, "PNG"))[0].mask is None


@pytest.mark.parametrize(
    "mask",
    [OBJECT, ~OBJECT, OBJECT.astype(np.uint8), CUT_OUT, OBJECT.repeat(3, 0).repeat(3, 1)],
    ids=["white on black", "black on white", "ones on zeros", "cut out", "larger"],
)
def test_a_mask_marks_the_object_however_it_was_painted(mask):
    np.testing.assert_array_equal(read(FORMS["PNG"], saved(mask, "PNG"))[0].mask > 0.5, OBJECT)


def claiming(width, height):
    header = b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0)
    return FORMS["PNG"][:12] + header + struct.pack(">I", zlib.crc32(header)) + FORMS["PNG"][33:]


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(
    ("data", "options", "code", "words"),
    [
        (b"", {}, "unreadable_image", "photo.jpg.*empty"),
        (b"<html>Not found</html>", {}, "unreadable_image", "photo.jpg.*not a JPEG"),
        (FORMS["JPEG"][:-200], {}, "unreadable_image", "photo.jpg.*truncated"),
        (b"%PDF-1.7 and no more", {}, "unreadable_image", "photo.jpg.*PDF"),
        (saved(PIXELS[:3], "PNG"), {}, "image_too_small", "96 x 3"),
        (claiming(12_000, 10_000), {}, "image_too_large", "110 megapixels"),
        (claiming(100_000, 100_000), {}, "image_too_large", "110 megapixels"),
        (FORMS["PNG"], {"box": (0.1, 0.1, 0.9, 0.9)}, "invalid_options", "box is in pixels"),
        (FORMS["PNG"], {"box": (200, 0, 300, 50)}, "invalid_options", "96 x 64"),
        (FORMS["PNG"], {"mask": saved(OBJECT.T, "PNG")}, "invalid_mask", "mask.png.*64 x 96"),
        (FORMS["PNG"], {"mask": saved(0 * PIXELS, "PNG")}, "invalid_mask", "one colour"),
        (FORMS["PNG"], {"mask": b"junk"}, "unreadable_image", "mask.png"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_picture_is_refused_with_its_cause(data, options, code, words):
    with pytest.raises(InputError, match=words) as refusal:
        read(data, **options)
    assert refusal.value.code == code


@pytest.mark.parametrize("packed", [True, False])
def test_an_image_in_memory_reads_as_its_file_does(packed):
    for data in (turned("JPEG", 6), turned("TIFF", 8), turned("PNG", 3, Image.fromarray(CUT_OUT))):
        picture, expected = read(image_upload(Image.open(io.BytesIO(data)), packed).data)[0], read(data)[0]
        assert np.array_equal(picture.pixels, expected.pixels)
        assert np.array_equal(picture.mask, expected.mask)
