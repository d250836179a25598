//! The device layer on a real driver, and the messages where there is none.

use crate::common::{assert_contains, claro, device, fail, succeed};
use claro::device::{PixelFormat, Value};

#[test]
fn buffers_images_and_values_reach_a_kernel() {
    let device = device();
    let source = "kernel void paint(write_only image2d_t out, global const float *in, float add) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(out, at, (float4)(in[at.y * 3 + at.x] * SCALE + add));
    }";
    let program = device.program(source, "-D SCALE=2").unwrap();
    let mut paint = program.kernel("paint").unwrap();
    let numbers = device.zeroed::<f32>(6).unwrap();
    numbers.write(1, &[1.0, 2.0, 3.0]).unwrap();
    let image = device.image([3, 2], PixelFormat::Rgba32F).unwrap();
    let event = paint.launch(&[&image, &numbers, &Value(0.5f32)], &[3, 2], None);
    let event = event.unwrap();
    assert!(event.seconds_since(&event).unwrap() >= 0.0);
    let expected = [0.5, 2.5, 4.5, 6.5, 0.5, 0.5].map(|x| [x; 4]);
    assert_eq!(image.read::<[f32; 4]>().unwrap(), expected);

    let mut staging = device.zeroed_on_host::<[f32; 4]>(6).unwrap();
    image.copy_to_buffer(&staging).unwrap();
    assert_eq!(staging.map(<[_]>::to_vec).unwrap(), expected);
    staging.clear().unwrap();
    staging.copy_to_image(&image).unwrap();
    assert_eq!(image.read::<f32>().unwrap(), [0.0; 24]);

    assert!(numbers.write(5, &[0.0; 2]).is_err());
    assert!(numbers.copy_to_image(&image).is_err());
    assert!(
        paint
            .launch(&[&image, &numbers, &Value(0u8)], &[3, 2], None)
            .is_err()
    );
}

#[test]
fn memory_is_counted_and_too_much_is_refused_with_figures() {
    let device = device();
    assert!(device.upload::<u8>(&[]).unwrap().read().unwrap().is_empty());
    let buffer = device.upload(&[7u32; 250]).unwrap();
    let too_big = device.zeroed::<u8>(1 << 42).err().unwrap().to_string();
    assert_contains(&too_big, &["needs 4.00 TiB", &device.info().name]);
    assert_eq!(device.memory_in_use(), 1000);
    drop(buffer);
    assert_eq!((device.memory_in_use(), device.peak_memory()), (0, 1000));
}

#[test]
fn a_failed_build_shows_the_compilers_log() {
    let failure = device().program("kernel void k() { nonsense; }", "");
    assert_contains(
        &failure.err().unwrap().to_string(),
        &["nonsense", "--device"],
    );
}

#[test]
fn devices_are_listed_with_one_default() {
    let listed = succeed(claro().args(["devices", "--json"]));
    let listed: Vec<serde_json::Value> = serde_json::from_str(&listed).unwrap();
    let defaults: Vec<_> = listed.iter().filter(|d| d["default"] == true).collect();
    assert_eq!(defaults.len(), 1);
    let line = format!("{} (default)", defaults[0]["name"].as_str().unwrap());
    assert_contains(&succeed(claro().arg("devices")), &[&line]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_machine_without_a_driver_is_told_what_to_install() {
    let empty = tempfile::tempdir().unwrap();
    let mut command = claro();
    command.arg("devices").env_remove("OCL_ICD_FILENAMES");
    let message = fail(command.env("OCL_ICD_VENDORS", empty.path()), 1);
    assert_contains(&message, &["no OpenCL driver", "pocl-opencl-icd"]);
}
