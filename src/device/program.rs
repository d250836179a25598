//! Building OpenCL C for a device, through the cache.

use super::cache::Entry;
use super::error::{During, Error, Result};
use super::{Device, Handle, Kernel};
use cl3::error_codes::CL_BUILD_PROGRAM_FAILURE;
use cl3::program::{self, CL_PROGRAM_BINARIES, CL_PROGRAM_BUILD_LOG};
use std::borrow::Cow;
use std::ffi::{CStr, CString};
use std::sync::{Arc, PoisonError};

/// A built program. Clones share it.
#[derive(Clone)]
pub struct Program {
    handle: Arc<Handle>,
    device: Device,
}

impl Device {
    /// Builds `source` with these compiler options, or loads the result of an earlier build.
    pub fn program(&self, source: &str, options: &str) -> Result<Program> {
        let key = blake3::hash([source, options].join("\0").as_bytes());
        let built = || {
            self.0
                .programs
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        if let Some(handle) = built().get(&key).cloned() {
            let device = self.clone();
            return Ok(Program { handle, device });
        }
        let program = self.load_or_compile(source, options)?;
        built().insert(key, program.handle.clone());
        Ok(program)
    }

    fn load_or_compile(&self, source: &str, options: &str) -> Result<Program> {
        // PoCL keeps a cache of its own. Asked for a binary, it compiles every kernel once more,
        // for a work-group size that it then never uses.
        let has_own_cache = self.info().platform == "Portable Computing Language";
        let entry = Entry::find(self.info(), source, options).filter(|_| !has_own_cache);
        let options = c_string(options)?;
        let binary = entry.as_ref().and_then(Entry::read);
        if let Some(Ok(program)) = binary.map(|binary| self.load(&binary, &options)) {
            return Ok(program);
        }
        let source = without_fatal_hints(&self.info().platform, source);
        let raw = program::create_program_with_source(self.raw_context(), &[&source]);
        let program = self.build(raw, &options)?;
        if let Some(entry) = entry
            && let Some(binary) = program.binary()
            && let Err(error) = entry.write(&binary)
        {
            log::debug!("the compiled program was not cached: {error}");
        }
        Ok(program)
    }

    fn load(&self, binary: &[u8], options: &CStr) -> Result<Program> {
        let (context, id) = (self.raw_context(), self.info().raw_device());
        // SAFETY: the device belongs to the context, and its driver made this very binary.
        let raw = unsafe { program::create_program_with_binary(context, &[id], &[binary]) };
        self.build(raw, options)
    }

    fn build(
        &self,
        created: std::result::Result<cl3::types::cl_program, i32>,
        options: &CStr,
    ) -> Result<Program> {
        let raw = created.during("creating a program")?;
        let program = Program {
            handle: Arc::new(Handle::new(raw, program::release_program)),
            device: self.clone(),
        };
        let id = self.info().raw_device();
        match program::build_program(raw, &[id], options, None, std::ptr::null_mut()) {
            Err(CL_BUILD_PROGRAM_FAILURE) => Err(Error::Build {
                device: self.info().name.clone(),
                log: program.log(),
            }),
            built => built.during("building a program").map(|()| program),
        }
    }
}

impl Program {
    /// What the compiler said. A cached program's log is usually empty.
    pub fn log(&self) -> String {
        let id = self.device.info().raw_device();
        let log = program::get_program_build_info(self.handle.raw(), id, CL_PROGRAM_BUILD_LOG);
        log.map(String::from).unwrap_or_default().trim().to_owned()
    }

    /// The driver's compiled form: PTX on NVIDIA.
    pub fn binary(&self) -> Option<Vec<u8>> {
        let binaries = program::get_program_info(self.handle.raw(), CL_PROGRAM_BINARIES).ok()?;
        binaries.to_vec_vec_uchar().pop().filter(|b| !b.is_empty())
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let raw = cl3::kernel::create_kernel(self.handle.raw(), &c_string(name)?);
        let handle = Handle::new(
            raw.during("creating a kernel")?,
            cl3::kernel::release_kernel,
        );
        Kernel::new(handle, name, self.device.clone())
    }
}

/// Rusticl turns a hint to unroll into an `OpLoopMerge`. If the loop's condition branches, its own
/// parser refuses the result, and takes the process down.
fn without_fatal_hints<'a>(platform: &str, source: &'a str) -> Cow<'a, str> {
    match platform {
        "rusticl" => source.replace("#pragma unroll", "// unroll").into(),
        _ => source.into(),
    }
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::Misuse(format!("{text:?} holds a zero byte")))
}
