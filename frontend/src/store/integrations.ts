import { engine } from '../api';
import type { channelapi, mcpapi } from '../api/models';
import { getSelectedAgentId } from './intelligence';
import { useEngineQuery } from './query';
import { mutateAndInvalidate } from './queryClient';

const buildNamedRequest = (name: string) => ({ agent: getSelectedAgentId(), name });

export const useChannelKinds = () =>
  useEngineQuery({ name: 'channelKinds', topics: [], queryFn: engine.ListChannelKinds });

export const useChannels = () =>
  useEngineQuery({ name: 'channels', topics: ['channels', 'config'], queryFn: engine.ListChannels });

export const saveChannel = (channel: Omit<channelapi.ChannelRequest, 'agent'>) =>
  mutateAndInvalidate('channels', engine.SaveChannel({ agent: getSelectedAgentId(), ...channel }));

export const removeChannel = (name: string) =>
  mutateAndInvalidate('channels', engine.RemoveChannel(buildNamedRequest(name)));

export const testChannel = (name: string) =>
  mutateAndInvalidate('channels', engine.TestChannel(buildNamedRequest(name)));

export const useMCPServers = () =>
  useEngineQuery({ name: 'mcpServers', topics: ['mcp', 'grants'], queryFn: engine.ListMCPServers });

export const addMCPServer = (server: Omit<mcpapi.AddRequest, 'agent'>) =>
  mutateAndInvalidate('mcp', engine.AddMCPServer({ agent: getSelectedAgentId(), ...server }));

export const refreshMCPServer = (name: string) =>
  mutateAndInvalidate('mcp', engine.RefreshMCPServer(buildNamedRequest(name)));

export const removeMCPServer = (name: string) =>
  mutateAndInvalidate('mcp', engine.RemoveMCPServer(buildNamedRequest(name)));

export const grantTool = (server: string, tool: string, action: string) =>
  mutateAndInvalidate('grants', engine.GrantTool({ agent: getSelectedAgentId(), server, tool, action }));
