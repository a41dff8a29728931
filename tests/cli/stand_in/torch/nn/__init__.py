from .modules.module import Module as Module
from .modules.module import Sequential as Sequential
