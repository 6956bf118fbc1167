//! A module on a device.

use ash::vk;

use super::{Context, Error, ErrorKind};
use crate::Module;

#[derive(Debug)]
pub struct Shader {
    pub context: Context,
    pub raw: vk::ShaderModule,
}

impl Shader {
    pub fn takes(module: &Module) -> bool {
        module.spirv().is_some()
    }

    pub fn new(context: &Context, module: &'static Module) -> Result<Self, Error> {
        let fault = |cause: &str| Error::in_module(ErrorKind::Build, module, cause);
        let is_shader = module
            .kernels()
            .iter()
            .all(|kernel| kernel.spirv().is_some_and(|it| it.model != crate::spirv::ExecutionModel::KERNEL));
        let words = module
            .spirv()
            .filter(|words| is_shader && !words.is_empty())
            .ok_or_else(|| fault("it has no SPIR-V for Vulkan"))?;
        // SAFETY: the device is alive, as the maker of the context has promised.
        let raw =
            unsafe { context.device().create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None) };
        Ok(Self {
            context: context.clone(),
            raw: raw.map_err(|code| fault("the driver does not take it").with_code(code))?,
        })
    }
}

impl Drop for Shader {
    fn drop(&mut self) {
        // SAFETY: the device is alive, and a pipeline does not need its module.
        unsafe { self.context.device().destroy_shader_module(self.raw, None) }
    }
}
